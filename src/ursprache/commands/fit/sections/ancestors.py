"""The section on the ancestors: of each family, under other root priors, and within each tree."""

from collections.abc import Iterator, Sequence

import numpy as np

from ursprache.analysis.findings import Findings
from ursprache.commands.fit.sections.lead import turns_on_prior
from ursprache.commands.fit.sections.methods import is_generated
from ursprache.commands.fit.sections.tree_rows import named_trees, tree_markup
from ursprache.core.arrays import Floats
from ursprache.report.numbers import probability, significant
from ursprache.report.page import (
    Block,
    Details,
    Heading,
    Picker,
    Section,
    Table,
    joined,
    literal,
    share_bar,
    state_key,
    state_label,
    strong,
)

MOST_FAMILIES = 12


def ancestor_section(found: Findings) -> Section:
    """Give each family's ancestor, how the root prior moves it, and the summary trees."""
    blocks: list[Block] = [state_key(found.states), root_table(found)]
    if len(found.roots) > MOST_FAMILIES:
        blocks.append(Details(f"All {len(found.roots):,} families and isolates", [root_table(found, None)]))
    return Section("Ancestors", [*blocks, *_priors(found), *_trees(found)])


def root_table(found: Findings, most: int | None = MOST_FAMILIES) -> Table:
    """Tabulate the ancestors of the largest families, or of all."""
    is_dated = found.study.trees.dated
    rows = [
        [
            family,
            share_bar(found.states, shares),
            _likeliest(found.states, shares),
            f"{count:,}",
            significant(age),
        ]
        for (family, count, age, _), shares in zip(
            found.families[:most].itertuples(), found.roots.to_numpy(), strict=False
        )
    ]
    header = [
        "Family",
        "Probabilities",
        "Likeliest state",
        "Languages",
        "Age in years" if is_dated else "Depth",
    ]
    return Table(header, rows, texts=3, sortable=most is None)


def _likeliest(states: Sequence[str], shares: Floats) -> str:
    return joined(state_label(states, states[int(np.argmax(shares))]), f" ({probability(shares.max())})")


def _priors(found: Findings) -> Iterator[Block]:
    tables, names = found.roots_by_prior, found.study.trees.names
    order = {family: place for place, family in enumerate(found.roots.index)}
    largest = sorted(range(len(names)), key=lambda tree: order.get(names[tree], -1))[:MOST_FAMILIES]
    rows = [
        [
            names[tree],
            *(_likeliest(found.states, table.to_numpy()[tree]) for table in tables.values()),
            strong("changes") if turns_on_prior(found, names[tree]) else "stays",
        ]
        for tree in largest
    ]
    yield Heading("How much the root prior matters")
    yield (
        "The root prior says what to expect of an ancestor before looking at its descendants: each state in its "
        "long-run share (stationary), all alike (uniform), or each in its share today (observed). A uniform prior "
        f"flatters rare, short-lived states. This run used the {found.model.root} prior; the table keeps its rates."
    )
    yield Table(["Root of", *(name.capitalize() for name in tables), "The likeliest"], rows, texts=5)


def _trees(found: Findings) -> Iterator[Block]:
    roots = {name: root for name, root in named_trees(found).items() if len(root.rows) > 1}
    panels = {f"{name} ({len(root.rows):,})": [tree_markup(found, root)] for name, root in roots.items()}
    if panels:
        yield Heading("Within a family")
        yield (
            "Read the tree from the root, at the top left. Each pie is an ancestor, at its mean age, with the "
            "probability of each state. The tree has the groups that more than half of the sampled trees have. "
            "A › B means that all languages here from group A belong to its subgroup B, whose ancestor the pie shows."
        )
        if is_generated(found.study):
            yield joined(
                "In generated trees the dates of subgroups come from a model, and can be far off. ",
                literal("--ages"),
                " sets those that you know.",
            )
        yield Picker("Family", panels)
