"""Synthetic traits with known roots, as a table that ``fit`` reads."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ursprache.analysis.change.dynamics import long_run
from ursprache.analysis.simulation import from_posterior, random_draws, seeded, simulate_states
from ursprache.commands.stored import Run, open_run, own_folder
from ursprache.commands.trees.command import Trees, sample_trees
from ursprache.core.arrays import Floats, Ints
from ursprache.core.data_options import DataOptions
from ursprache.core.errors import UrspracheError, choose
from ursprache.core.forest import Forest
from ursprache.core.study import Study
from ursprache.core.version import __version__
from ursprache.core.words import counted
from ursprache.kernels.chain.stationary import reachable
from ursprache.models.choices import parse_shares
from ursprache.models.fixed_rates import read_rates, states_of_rates
from ursprache.models.posterior import overall_rates
from ursprache.runs.folder import Location, csv_writers, write_folder

MOST_TRAITS = 10_000
TRAITS, TREES = "traits.csv", "trees.nex"
_FACTS = ("name", "glottocode", "family", "latitude", "longitude", "years_ago")


@dataclass(frozen=True, eq=False, repr=False)
class Simulation:
    """Synthetic traits and the truth behind them.

    Attributes:
        traits: A row for each language, with its family and place, and a column for each trait.
        roots: The true ``state`` of each ``trait`` at the root of each ``family``'s tree.
        rates: The true overall ``rate`` of each ``trait`` from each ``source`` to each ``target``.
        trees: The sample of trees on which they evolved.
        settings: How they were made.
    """

    traits: pd.DataFrame
    roots: pd.DataFrame
    rates: pd.DataFrame
    trees: Trees
    settings: Mapping[str, Any]

    @property
    def names(self) -> list[str]:
        """The columns of ``traits`` that were simulated."""
        return list(self.traits.columns[1 + len(_FACTS) :])

    def save(self, out: Location, *, overwrite: bool = False) -> Path:
        """Write the three tables and the trees to a folder."""
        folder = own_folder(out, overwrite, (TRAITS,))
        files = csv_writers({"traits": self.traits, "true_roots": self.roots, "true_rates": self.rates})
        summary = {"settings": self.settings, "version": __version__}
        write_folder(folder, summary, files | {TREES: self.trees.write}, None, overwrite)
        return folder

    def __repr__(self) -> str:
        count, families = len(self.names), len(self.trees.families)
        return (
            f"{counted(count, 'simulated trait')} for {counted(len(self.traits), 'language')} "
            f"in {counted(families, 'family or isolate', 'families and isolates')}"
        )


def simulate(
    run: Run | None = None,
    *,
    rates: Location | pd.DataFrame | None = None,
    root: str | Mapping[str, float] | None = None,
    count: int = 1,
    seed: int = 1,
    out: Location | None = None,
    overwrite: bool = False,
    **options: Any,
) -> Simulation:
    """Let traits evolve along trees. Files are written only if ``out`` is given.

    Args:
        run: A result or its folder. Each trait comes from another draw of its whole model, on its trees.
        rates: Instead, a fixed rate matrix. The other keywords choose languages and trees, as for ``fit``.
        root: With ``rates``, the distribution of the roots: stationary (the default), uniform, or shares.
        count: How many traits.
    """
    if (run is None) == (rates is None):
        raise UrspracheError("Give either a stored run or --rates, a CSV file of rates, to simulate from.")
    if not isinstance(count, int | np.integer) or not 1 <= count <= MOST_TRAITS:
        raise UrspracheError(f"--count must be a whole number from 1 to {MOST_TRAITS:,}, not {count!r}.")
    if out is not None:
        own_folder(out, overwrite, (TRAITS,))
    random = seeded(seed)
    record: dict[str, Any] = {"count": int(count), "seed": seed}
    if run is None:
        known = [field.name for field in fields(DataOptions)]
        options = {choose(name, known, "option"): value for name, value in options.items()}
        states = states_of_rates(rates)
        if len(states) < 2:
            raise UrspracheError("--rates needs a row and a column for each of two or more states.")
        matrix = read_rates(rates, states)
        shares, study = _root_shares(root, matrix, states), sample_trees(seed=seed, **options).study
        forests = [study.trees.forests[number % len(study.trees)] for number in range(count)]
        truths: Iterable[tuple[Ints, Ints, Floats]] = (_evolve(f, matrix, shares, random) for f in forests)
        record |= DataOptions(**options).recorded() | {"root": root}
        factors = {"trait": states}
    else:
        if given := [*options, *["root"] * (root is not None)]:
            raise UrspracheError(
                f"A run has its own model and trees, so it takes no --{given[0].replace('_', '-')}. To use its "
                "mean rates elsewhere, give its rate_matrix.csv as --rates."
            )
        result = open_run(run)
        study, states = result.study, result.states
        truths = (
            (one.shown, one.roots, overall_rates(result.model, study, one.values.rates))
            for one in from_posterior(result.posterior, random_draws(result.posterior, count, random), random)
        )
        record |= {"run": result.settings}
        stems = ("trait",) if len(study.traits) == 1 else ("first", "second")
        factors = {stem: trait.states for stem, trait in zip(stems, study.traits, strict=True)}
    tables = _tables(study, factors, states, *map(np.array, zip(*truths, strict=True)))
    simulation = Simulation(*tables, Trees(study), {"command": "simulate", "options": record})
    if out is not None:
        simulation.save(out, overwrite=overwrite)
    return simulation


def _root_shares(root: str | Mapping[str, float] | None, rates: Floats, states: Sequence[str]) -> Floats:
    if root is not None and (not isinstance(root, str) or "=" in root):
        return parse_shares(root, states)
    uniform = np.full(len(states), 1 / len(states))
    if choose(root or "stationary", ("stationary", "uniform"), "root") == "uniform":
        return uniform
    if not reachable(rates).all(axis=0).any():
        raise UrspracheError(
            "These rates have no single stationary distribution, since some states never reach each other. "
            f"Give --root uniform, or shares such as --root {states[0]}=1."
        )
    return long_run(rates, uniform)


def _evolve(
    forest: Forest, rates: Floats, shares: Floats, random: np.random.Generator
) -> tuple[Ints, Ints, Floats]:
    states = simulate_states(forest, rates, shares, random)
    return states[forest.tips_by_language], states[forest.roots], rates


def _tables(
    study: Study,
    factors: Mapping[str, Sequence[str]],
    states: Sequence[str],
    shown: Ints,
    roots: Ints,
    rates: Floats,
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Name the states. Each array runs over the simulations first. A pair is two columns, with joint truths."""
    languages, names = study.languages, np.array(states, object)
    columns: dict[str, Any] = {"language": languages.label}
    columns |= {title: getattr(languages, title) for title in _FACTS}
    suffixes = [f"_{number}" for number in range(1, len(shown) + 1)] if len(shown) > 1 else [""]
    for suffix, joint in zip(suffixes, shown, strict=True):
        parts = np.unravel_index(joint, [len(own) for own in factors.values()])
        for (stem, own), part in zip(factors.items(), parts, strict=True):
            columns[stem + suffix] = np.array(own, object)[part]
    traits = ["+".join(stem + suffix for stem in factors) for suffix in suffixes]
    by_root = pd.MultiIndex.from_product([traits, study.trees.names], names=["trait", "family"])
    by_rate = pd.MultiIndex.from_product([traits, names, names], names=["trait", "source", "target"])
    rate_table = by_rate.to_frame(index=False).assign(rate=rates.ravel())
    return (
        pd.DataFrame(columns),
        by_root.to_frame(index=False).assign(state=names[roots.ravel()]),
        rate_table[rate_table["source"] != rate_table["target"]].reset_index(drop=True),
    )
