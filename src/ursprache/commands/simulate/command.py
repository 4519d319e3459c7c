"""Synthetic traits with known roots, as a table that ``fit`` reads."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from ursprache.analysis.dynamics import long_run
from ursprache.analysis.simulation import from_posterior, seeded, simulate_states
from ursprache.commands.interface import command, record
from ursprache.commands.load import open_fit
from ursprache.commands.outcome import Tabular
from ursprache.commands.session import open_session
from ursprache.commands.simulate.options import SimulateCommand
from ursprache.commands.trees.command import study_on_trees, tree_lines
from ursprache.core.arrays import Floats, Ints
from ursprache.core.errors import UrspracheError, choose
from ursprache.core.forest import Forest
from ursprache.core.study import Study
from ursprache.core.trait import Trait
from ursprache.formats.tables.rates import read_rates, states_of_rates
from ursprache.kernels.chain.stationary import reachable
from ursprache.models.traits import parse_shares
from ursprache.runs.folder import text_writer

TRAITS, TREES = "traits.csv", "trees.nex"
_FACTS = ("name", "glottocode", "family", "latitude", "longitude", "years_ago")


class Simulation(Tabular):
    """Synthetic traits and the truth behind them. Its folder also has the trees on which they evolved.

    Attributes:
        traits: A row for each language, with its family and place, and a column for each trait.
        roots: The true ``state`` of each ``trait`` at the root of each ``family``'s tree.
        rates: The true overall ``rate`` of each ``trait`` from each ``source`` to each ``target``.
    """

    kind = "simulate"
    stems: ClassVar = {"traits": "traits", "roots": "true_roots", "rates": "true_rates"}
    traits: pd.DataFrame
    roots: pd.DataFrame
    rates: pd.DataFrame

    @property
    def names(self) -> list[str]:
        """The columns of ``traits`` that were simulated."""
        return list(self.traits.columns[1 + len(_FACTS) :])

    @property
    def dated(self) -> bool:
        """Whether the trees are in millennia. Format 1 says so only in the trees' file."""
        if "dated" in self.summary or self.folder is None:
            return bool(self.summary.get("dated"))
        return "are in millennia" in (self.folder / TREES).read_text(encoding="utf-8")


@command(SimulateCommand)
def simulate(options: SimulateCommand) -> Simulation:
    with open_session(Simulation, options) as session:
        random, settings = seeded(options.seed), record("simulate", options)
        summary: dict[str, Any] = {"settings": settings}
        if options.run is None:
            states = states_of_rates(options.rates)
            if len(states) < 2:
                raise UrspracheError("--rates needs a row and a column for each of two or more states.")
            matrix = read_rates(options.rates, states)
            shares, study = _root_shares(options.root, matrix, states), study_on_trees(options, options.seed)
            forests = [study.trees.forests[number % len(study.trees)] for number in range(options.count)]
            truths: Iterable[tuple[Ints, Ints, Floats]] = (
                _evolve(f, matrix, shares, random) for f in forests
            )
            factors = {"trait": states}
        else:
            fitted = open_fit(options.run)
            study, states, summary["run"] = fitted.study, fitted.states, fitted.settings
            truths = (
                (made.shown, made.roots, made.values["rate"].astype(float))
                for made in from_posterior(fitted.posterior, options.count, random)
            )
            stems = ("trait",) if len(study.traits) == 1 else ("first", "second")
            factors = {stem: trait.states for stem, trait in zip(stems, study.traits, strict=True)}
        tables = _tables(study, factors, states, *map(np.array, zip(*truths, strict=True)))
        exports = {TREES: text_writer(partial(tree_lines, study, "nexus"))}
        summary |= {"dated": bool(study.trees.dated), "notes": list(study.notes)}
        return session.keep(Simulation(summary, exports, **tables))


def _root_shares(root: str | None, rates: Floats, states: Sequence[str]) -> Floats:
    if root and "=" in root:
        return parse_shares(root, Trait("trait", "trait", tuple(states), np.ones((0, len(states)), bool)))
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
) -> dict[str, pd.DataFrame]:
    """Name the states. Each array runs over the simulations first. A pair is two columns, with joint truths."""
    languages, names = study.languages, np.array(states, object)
    columns: dict[str, Any] = {"language": languages.label}
    columns |= {title: getattr(languages, title) for title in _FACTS}
    suffixes = [f"_{number}" for number in range(1, len(shown) + 1)] if len(shown) > 1 else [""]
    for suffix, joint in zip(suffixes, shown, strict=True):
        parts = np.unravel_index(joint, [len(choices) for choices in factors.values()])
        for (stem, choices), part in zip(factors.items(), parts, strict=True):
            columns[stem + suffix] = np.array(choices, object)[part]
    traits = ["+".join(stem + suffix for stem in factors) for suffix in suffixes]
    by_root = pd.MultiIndex.from_product([traits, study.trees.names], names=["trait", "family"])
    by_rate = pd.MultiIndex.from_product([traits, names, names], names=["trait", "source", "target"])
    rate_table = by_rate.to_frame(index=False).assign(rate=rates.ravel())
    return {
        "traits": pd.DataFrame(columns),
        "roots": by_root.to_frame(index=False).assign(state=names[roots.ravel()]),
        "rates": rate_table[rate_table["source"] != rate_table["target"]].reset_index(drop=True),
    }
