"""The tables of a reconstruction, from the outcomes of its jobs."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from ursprache.commands.reconstruct.ancestors import Ancestor
from ursprache.commands.resuming import Row
from ursprache.core.study import Study
from ursprache.core.trait import Trait

_SAME_NODE = 5.0
"""A proto-language within so many years of an ancestor is that ancestor."""


def ancestor_table(
    study: Study, ancestors: Sequence[Ancestor], traits: Sequence[Trait], fits: Mapping[str, Row]
) -> pd.DataFrame:
    """Return a row for each ancestor, trait and state."""
    blocks: list[list[Row]] = [[] for _ in ancestors]
    for trait in traits:
        fit, shares, has_value = fits[trait.id], trait.shares, trait.has_value
        for rows, ancestor, probabilities, anchor in zip(
            blocks, ancestors, fit["probabilities"], fit["anchors"], strict=True
        ):
            coded, counts = (
                int(has_value[ancestor.descendants].sum()),
                shares[ancestor.descendants].sum(axis=0),
            )
            basis = "descendants" if coded else "no descendants"
            language, years = anchor or (-1, np.nan)
            if anchor and study.languages.is_proto[language] and years < _SAME_NODE:
                basis = "given"
            elif anchor and coded:
                basis = "anchored"
            for number, state in enumerate(trait.states):
                rows.append(
                    {
                        "ancestor": ancestor.name,
                        "trait": trait.id,
                        "state": state,
                        "probability": probabilities[number],
                        "name": trait.name,
                        "meaning": trait.labels[number],
                        "likeliest": number == np.argmax(probabilities),
                        "basis": basis,
                        "descendants": coded,
                        "with_state": counts[number],
                        "overall_share": study.present[trait.id][number],
                        "anchor": study.languages.name[language] if anchor else "",
                        "anchor_has_state": bool(anchor and trait.allowed[language, number]),
                        "anchor_years": np.round(years) if study.trees.dated else np.nan,
                    }
                )
    return pd.DataFrame([row for rows in blocks for row in rows])


def trait_table(rows: Sequence[Row]) -> pd.DataFrame:
    """Return a row for each trait, fitted or not."""
    columns = ["trait", "name", "status", "reason", "languages", "states", "descent", "area", "own"]
    table = pd.DataFrame([{"reason": "", "languages": 0, "states": 0} | row for row in rows])
    return table.reindex(columns=columns)


def branch_table(ancestors: Sequence[Ancestor], traits: Sequence[Trait]) -> pd.DataFrame:
    """Count the languages of each branch in each state that it has. Ambiguous ones are split evenly."""
    shares = [trait.shares for trait in traits]
    rows = [
        (ancestor.name, trait.id, branch, state, count)
        for ancestor in ancestors
        for trait, votes in zip(traits, shares, strict=True)
        for branch, members in ancestor.branches.items()
        for state, count in zip(trait.states, votes[members].sum(axis=0).tolist(), strict=True)
        if count
    ]
    return pd.DataFrame(rows, columns=["ancestor", "trait", "branch", "state", "languages"])


def change_table(ancestors: Sequence[Ancestor], table: pd.DataFrame) -> pd.DataFrame:
    """List the traits whose likeliest state differs from the parent's, the surest change first.

    However the two states depend on each other, they differ with a probability of at least the total variation
    distance between their distributions. That is ``least_probability``.
    """
    parents = {ancestor.name: ancestor.parent for ancestor in ancestors}
    known = table.loc[table["basis"] != "no descendants", ["ancestor", "trait", "state", "probability"]]
    pairs = known.assign(parent=known["ancestor"].map(parents)).merge(
        known.rename(columns={"ancestor": "parent", "probability": "earlier"})
    )
    rows = []
    for (ancestor, trait), states in pairs.groupby(["ancestor", "trait"], sort=False):
        names, earlier, later = (states[column].to_numpy() for column in ("state", "earlier", "probability"))
        if earlier.argmax() != later.argmax():
            change = names[earlier.argmax()], names[later.argmax()], earlier.max(), later.max()
            rows.append((parents[str(ancestor)], ancestor, trait, *change, abs(later - earlier).sum() / 2))
    columns = ["parent", "ancestor", "trait", "before", "after", "probability_before", "probability_after"]
    rows.sort(key=lambda row: -row[-1])
    return pd.DataFrame(rows, columns=[*columns, "least_probability"])
