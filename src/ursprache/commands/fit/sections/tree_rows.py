"""A summary tree as an outline: each ancestor and each language has a row, so that no two labels can meet."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup
from matplotlib.ticker import MaxNLocator

from ursprache.analysis.change.dynamics import time_unit
from ursprache.analysis.findings import Findings
from ursprache.analysis.past.summary_tree import Node, summary_trees
from ursprache.core.arrays import Floats
from ursprache.report.numbers import probability, significant
from ursprache.report.page import render
from ursprache.report.palette import colour, glyph

MOST_TIPS = 1000
"""In a larger tree, the languages just below one ancestor share a row."""


@dataclass
class Row:
    """An ancestor, a language, or several languages.

    Attributes:
        parent: The row of its ancestor. The root has its own.
        shares: Of each state: probabilities, or the shares of the languages.
        kind: ``ancestor``, ``observed`` for one language in one state, or ``mixed``.
        last: The row of its last child, or 0.
    """

    name: str
    note: str
    age: float
    parent: int
    shares: Floats
    kind: str
    last: int = 0


def likeliest(states: Sequence[str], shares: Floats, most: int = 2) -> str:
    """Name the likeliest state with its probability, and its rivals of 0.1 or more."""
    first, *rivals = np.argsort(-shares, kind="stable")[:most].tolist()
    named = [first, *(state for state in rivals if shares[state] >= 0.1)]
    return ", ".join(f"{states[state]} ({probability(shares[state])})" for state in named)


def named_trees(found: Findings) -> dict[str, Node]:
    """Return each tree's summary, and that of each family within a larger tree, the largest first."""
    roots, families = summary_trees(found.posterior), set(found.study.languages.family)
    nodes = list(roots)
    for node in nodes:
        nodes += node.clades
    roots += [node for node in nodes[len(roots) :] if families.intersection(node.names[:1])]
    return {root.names[0]: root for root in sorted(roots, key=lambda root: (-len(root.rows), root.names))}


def outline(found: Findings, root: Node) -> list[Row]:
    """Return the rows from the root down. Below each ancestor come its languages, then its clades by size.

    In a tree that spans families, each family is one row.
    """
    rows: list[Row] = []
    waiting, families = [(root, 0)], set(found.study.languages.family)
    while waiting:
        node, parent = waiting.pop()
        doubt = f" · in {node.support:.0%} of trees" if node.support < 0.95 else ""
        own, name = len(rows), " › ".join(dict.fromkeys(node.names[:1] + node.names[-1:]))
        rows.append(
            Row(
                name,
                likeliest(found.states, node.shares) + doubt,
                node.age,
                parent,
                node.shares,
                "ancestor",
            )
        )
        if node is not root and families.intersection(node.names[:1]):
            continue
        if len(root.rows) > MOST_TIPS and len(node.tips) > 1:
            rows.append(_group_row(found, node, own))
        else:
            tips = (_language_row(found, row, age, own) for row, age in node.tips.items())
            rows += sorted(tips, key=lambda row: row.name)
        waiting += [(clade, own) for clade in node.clades]
    for number, row in enumerate(rows):
        rows[row.parent].last = number
    return rows


def _language_row(found: Findings, row: int, age: float, parent: int) -> Row:
    name, allowed = found.study.languages.name[row], found.trait.allowed[row]
    if allowed.all():
        shares = found.prediction.probabilities[row]
        return Row(name, f"predicted: {likeliest(found.states, shares)}", age, parent, shares, "mixed")
    value = " or ".join(found.states[state] for state in np.flatnonzero(allowed))
    return Row(
        name, value, age, parent, allowed / allowed.sum(), "observed" if allowed.sum() == 1 else "mixed"
    )


def _group_row(found: Findings, node: Node, parent: int) -> Row:
    counts = found.trait.take(list(node.tips)).counts
    shares = counts / max(counts.sum(), 1)
    name = f"{found.study.languages.name[next(iter(node.tips))]} and {len(node.tips) - 1:,} more"
    note = likeliest(found.states, shares) if counts.any() else "no values"
    return Row(name, note, min(node.tips.values()), parent, shares, "mixed")


def time_axis(found: Findings) -> str:
    """Name the axis of a tree."""
    return "Years ago" if found.study.trees.dated else "Branch length"


def tree_markup(found: Findings, root: Node) -> Markup:
    """Return the tree as HTML, which fits any width and breaks across printed pages."""
    rows, age = outline(found, root), max(root.age, 1e-12)
    ticks = MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(0, age)
    return Markup(
        render(
            "tree.html",
            rows=rows,
            place=lambda value: round(max(1 - value / age, 0), 3),
            mark=_mark,
            when=lambda row: f"{significant(row.age)} {time_unit(found.posterior)[0]} ago",
            axis=time_axis(found),
            ticks={f"{tick:,.9g}": tick for tick in ticks if 0 <= tick <= age},
        )
    )


def _mark(row: Row) -> Markup:
    if row.kind == "observed":
        state = int(row.shares.argmax())
        return Markup('<i style="color:{}">{}</i>').format(colour(state), glyph(state))
    ends = zip(row.shares.tolist(), row.shares.cumsum().tolist(), strict=True)
    stops = [f"{colour(state)} 0 {end:.0%}" for state, (share, end) in enumerate(ends) if share >= 0.005]
    return Markup('<i class="pie" style="background:conic-gradient({})"></i>').format(
        ",".join([*stops, "#fff 0"])
    )
