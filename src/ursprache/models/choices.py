"""From the user's options and data to a settled model."""

from collections.abc import Mapping, Sequence

import numpy as np

from ursprache.core.arrays import Floats
from ursprache.core.clades import Clade, find_clade, tree_of_language
from ursprache.core.errors import UrspracheError, choose
from ursprache.core.limits import MAX_STATES
from ursprache.core.options import ModelOptions
from ursprache.core.study import Study
from ursprache.core.trait import Trait
from ursprache.kernels.chain.stationary import reachable
from ursprache.models.adaptive import adaptive_prior
from ursprache.models.areas import find_areas
from ursprache.models.constraints import CONSTRAINTS, MOST_STATES_WITH_FREE_RATES, PAIRED, number_rates
from ursprache.models.fixed_rates import read_rates
from ursprache.models.model import OTHERS, Model, modelled_trait
from ursprache.models.priors import Prior, parse_prior

FEWEST_FAMILIES = 3
"""With fewer families of two or more languages, the default model has common rates and no contact."""
DETAILED_SIZE, FEWEST_DETAILED = 10, 12
"""Families of this size, and so many of the largest, differ in each rate. The others differ in speed alone."""
FEWEST_PLACED = 50
"""With fewer languages that have a value and coordinates, the default model has no contact."""


def build_model(options: ModelOptions, study: Study) -> Model:
    """Check the options against the data, and fill in the defaults."""
    trait = modelled_trait(study)
    states, size = trait.states, len(trait.states)
    if not 1 <= options.hidden <= MAX_STATES // size:
        raise UrspracheError(
            f"--hidden must be from 1 to {MAX_STATES // size} for a trait with {size} states."
        )

    rates = None if options.rates is None else read_rates(options.rates, states)
    fixed = np.zeros(0) if rates is None else rates[rates > 0]
    prior, depth = parse_prior(options.prior), _mean_depth(study, trait)
    if rates is None:
        if not depth:
            raise UrspracheError(
                f"All languages with a value for {trait.name} are isolates, so nothing shows how fast it "
                "changes. Give their families, or --trees."
            )
        offered = [name for name in CONSTRAINTS if (name in PAIRED) == (len(study.traits) == 2)]
        default = "different" if size <= MOST_STATES_WITH_FREE_RATES else "target"
        constraint = choose(options.constraint or default, offered, "constraint")
        index = number_rates(states, constraint, options.tie, options.zero)
        constraint += "*" if options.tie or options.zero else ""
        if prior.kind == "adaptive":
            prior = adaptive_prior(index, constraint, depth)
    elif options.constraint or options.tie or options.zero or options.jump or prior.kind != "adaptive":
        raise UrspracheError(
            "--rates fixes every rate, so it takes no --prior, --constraint, --tie, --zero or --jump."
        )
    else:
        constraint, prior = "different", Prior("fixed")
        index = np.where(rates > 0, np.cumsum(rates > 0).reshape(size, size) - 1, -1)

    root, root_shares = _root_prior(options.root, study, trait)
    reach = reachable(index + 1)
    if root == "stationary" and not (reach.all() if options.jump else reach.all(axis=0).any()):
        raise UrspracheError(
            "These rates have no single stationary distribution, since some states never reach each other. "
            "Choose a root prior: --root uniform, --root observed, or shares such as "
            f"--root {states[0]}=0.7,{states[1]}=0.3."
        )

    families = _families(study, trait)
    points = study.languages.points[trait.has_value]
    placed = int(np.isfinite(points).all(axis=1).sum())
    # Borrowing can stand in for a change that is switched off, and family speeds for hidden classes.
    is_plain = prior.kind == "adaptive" and not options.jump and options.hidden == 1
    is_rich = is_plain and len(families) >= FEWEST_FAMILIES
    sharing = options.sharing or ("hierarchical" if is_rich else "common")
    sharing = choose(sharing, ("common", "separate", "hierarchical"), "sharing")
    contact = is_rich and placed >= FEWEST_PLACED if options.contact is None else options.contact
    if contact and not placed:
        raise UrspracheError(
            "--contact needs coordinates: give latitude and longitude columns, or Glottocodes."
        )
    if sharing == "separate" and rates is not None:
        raise UrspracheError("--rates gives one matrix, so it cannot be --sharing separate.")
    return Model(
        states=states,
        constraint=constraint,
        index=index,
        prior=prior,
        fixed=fixed,
        root=root,
        root_shares=root_shares,
        sharing=sharing,
        groups=_groups(sharing, families, study),
        detailed=_count_detailed(families) * (sharing == "hierarchical"),
        classes=options.hidden,
        depth=depth or 1.0,
        areas=find_areas(points) if contact else np.zeros((0, 3)),
        known=tuple(_known(text, study, states) for text in options.known),
        jump=options.jump,
        tree_weights=choose(options.tree_weights, ("equal", "posterior"), "tree weights"),
    )


def _mean_depth(study: Study, trait: Trait) -> float:
    """Return the mean distance from a root to a tip with a value, isolates left out."""
    depths = []
    for forest in study.trees.forests[:100]:
        tips = forest.tips[trait.has_value[forest.language[forest.tips]]]
        depths.append(forest.depth[tips[forest.parent[tips] >= 0]])
    pooled = np.concatenate(depths)
    return float(pooled.mean()) if len(pooled) else 0.0


def _families(study: Study, trait: Trait) -> dict[str, int]:
    """Count the languages with a value in each family that has two or more, the largest first."""
    has_value = trait.has_value
    sizes = {name: int(has_value[rows].sum()) for name, rows in study.languages.by_family().items()}
    return {name: sizes[name] for name in sorted(sizes, key=lambda name: -sizes[name]) if sizes[name] > 1}


def _count_detailed(families: dict[str, int]) -> int:
    return max(sum(size >= DETAILED_SIZE for size in families.values()), min(len(families), FEWEST_DETAILED))


def _groups(sharing: str, families: dict[str, int], study: Study) -> tuple[str, ...]:
    if sharing == "common":
        return (OTHERS,)
    pairs = set(zip(study.languages.family, tree_of_language(study).tolist(), strict=True))
    is_covered = len(pairs) == len(study.trees.names) and set(study.languages.family) == set(families)
    return tuple(families) if sharing == "separate" and is_covered else (OTHERS, *families)


def _root_prior(text: str, study: Study, trait: Trait) -> tuple[str, Floats]:
    if "=" in text:
        return "given", parse_shares(text, trait.states)
    kind = choose(text, ("stationary", "uniform", "observed"), "root prior")
    shares = present_shares(study) if kind == "observed" else np.ones(len(trait.states))
    return kind, shares / shares.sum()


def present_shares(study: Study) -> Floats:
    """Return today's distribution of the states: over all coded languages of the source, where that is known."""
    trait = modelled_trait(study)
    # Half of a pair says nothing of how the two go together.
    is_whole = np.all([part.has_value for part in study.traits], axis=0)
    counts = trait.shares[is_whole].sum(axis=0) if is_whole.any() else trait.counts
    shares = np.array(study.present.get(trait.id, counts), float)
    return np.asarray(shares / shares.sum())


def parse_shares(given: str | Mapping[str, float], states: Sequence[str]) -> Floats:
    """Read a distribution such as ``SOV=0.7,SVO=0.3``. States left out get 0, and the rest is normalised."""
    shares, pairs, name = np.zeros(len(states)), [], ""
    if isinstance(given, str):
        for part in given.split(","):
            # A part without an equals sign belongs to a state's name that holds a comma.
            name, equals, number = (name + part).rpartition("=")
            pairs += [(name, number)] if equals else []
            name = "" if equals else number + ","
    try:
        for state, share in pairs if isinstance(given, str) else given.items():
            shares[list(states).index(choose(state, states, "state"))] = float(share)
    except ValueError:
        shares[0] = np.nan
    if name or not (np.isfinite(shares).all() and shares.min() >= 0 and shares.sum() > 0):
        example = f"{states[0]}=0.7,{states[1]}=0.3"
        raise UrspracheError(f"Cannot read the shares {given!r}. Write them as {example}, none negative.")
    return np.asarray(shares / shares.sum())


def _known(text: str, study: Study, states: tuple[str, ...]) -> tuple[Clade, tuple[str, ...]]:
    name, equals, value = text.partition("=")
    if not equals:
        raise UrspracheError(f"Cannot read --known {text!r}. Write it as CLADE={states[0]}.")
    return find_clade(study, name.strip()), tuple(choose(word, states, "state") for word in value.split("|"))
