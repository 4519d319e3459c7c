"""A summary tree as rows: one for each ancestor and each language."""

from ursprache.analysis.findings import Findings
from ursprache.analysis.past.summary_tree import Node
from ursprache.core.numbers import percent
from ursprache.report.blocks import TreeRow
from ursprache.report.phrases import likeliest

MOST_TIPS = 1000
"""In a larger tree, the languages just below one ancestor share a row."""


def named_trees(fit: Findings) -> dict[str, Node]:
    """Return each tree's summary, and that of each family within a larger tree, the largest first."""
    roots, families = list(fit.summary_trees), set(fit.study.languages.family)
    nodes = list(roots)
    for node in nodes:
        nodes += node.clades
    roots += [node for node in nodes[len(roots) :] if families.intersection(node.names[:1])]
    return {root.names[0]: root for root in sorted(roots, key=lambda root: (-len(root.rows), root.names))}


def outline(fit: Findings, root: Node) -> list[TreeRow]:
    """Return the rows from the root down. Below each ancestor come its languages, then its clades by size.

    In a tree that spans families, each family is one row.
    """
    rows: list[TreeRow] = []
    stack, families = [(root, 0)], set(fit.study.languages.family)
    while stack:
        node, parent = stack.pop()
        doubt = f" · in {percent(node.support)} of trees" if node.support < 0.95 else ""
        name = " › ".join(dict.fromkeys(node.names[:1] + node.names[-1:]))
        note, position = likeliest(fit.states, node.shares, 2) + doubt, len(rows)
        rows.append(TreeRow(name, note, node.age, parent, node.shares, "ancestor"))
        if node is not root and families.intersection(node.names[:1]):
            continue
        if len(root.rows) > MOST_TIPS and len(node.tips) > 1:
            rows.append(_group_row(fit, node, position))
        else:
            tips = (_language_row(fit, row, age, position) for row, age in node.tips.items())
            rows += sorted(tips, key=lambda row: row.name)
        stack += [(clade, position) for clade in node.clades]
    for number, row in enumerate(rows):
        rows[row.parent].last_child = number
    return rows


def _language_row(fit: Findings, row: int, age: float, parent: int) -> TreeRow:
    name, trait = fit.study.languages.name[row], fit.trait.take([row])
    if not trait.has_value[0]:
        shares = fit.prediction.probabilities[row]
        return TreeRow(name, f"predicted: {likeliest(fit.states, shares, 2)}", age, parent, shares, "mixed")
    kind = "observed" if trait.allowed.sum() == 1 else "mixed"
    return TreeRow(name, trait.spelled(fit.states, " or ")[0], age, parent, trait.shares[0], kind)


def _group_row(fit: Findings, node: Node, parent: int) -> TreeRow:
    counts = fit.trait.take(list(node.tips)).counts
    shares = counts / max(counts.sum(), 1)
    name = f"{fit.study.languages.name[next(iter(node.tips))]} and {len(node.tips) - 1:,} more"
    note = likeliest(fit.states, shares, 2) if counts.any() else "no values"
    return TreeRow(name, note, min(node.tips.values()), parent, shares, "mixed")
