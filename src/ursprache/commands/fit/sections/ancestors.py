"""The section on the ancestors: of each family, under other root priors, and within each tree."""

import shlex
from collections.abc import Iterator
from dataclasses import replace

from ursprache.analysis.findings import Findings
from ursprache.commands.fit.sections.findings import depends_on_prior
from ursprache.commands.fit.sections.tree_rows import named_trees, outline
from ursprache.core.words import listing
from ursprache.models.parts.observations import Observations
from ursprache.models.parts.root import Root
from ursprache.report.blocks import (
    FEW_ROWS,
    Block,
    Cells,
    Code,
    Details,
    Heading,
    Picker,
    Section,
    Table,
    Tree,
    page_only,
)
from ursprache.report.numbers import significant, whole
from ursprache.report.phrases import aside, by_view, joined, likeliest, literal, share_bar, state_key, strong
from ursprache.report.sections.methods import is_generated


def ancestor_section(fit: Findings) -> Section:
    """Give each family's ancestor, how the root prior moves it, and the summary trees."""
    roots, families = fit.roots.to_numpy().tolist(), fit.families
    columns: Cells = {
        "Family": families.index,
        aside("Probabilities"): (share_bar(fit.states, shares) for shares in roots),
        aside("Likeliest state"): (likeliest(fit.states, shares) for shares in roots),
        by_view(brief="Likeliest states", page=""): (likeliest(fit.states, shares, 3) for shares in roots),
        "Languages": map(whole, families["languages"]),
        "Age in years" if fit.study.trees.dated else "Depth": map(significant, families["age"]),
    }
    table = Table("Ancestors of the families", columns, text_columns=4, page_rows=FEW_ROWS, order="largest")
    blocks: list[Block] = [state_key(fit.states), table]
    if len(roots) > FEW_ROWS:
        full_table = replace(table, title="", brief_rows=0, page_rows=len(roots), sortable=True)
        blocks.append(Details(f"All {len(roots):,} families and isolates", [full_table]))
    if known := [clade.name for clade, _ in fit.model[Observations].known]:
        advice = "To test that, fit again without --known, and then:"
        blocks.append(f"This run takes {listing(known)} as known. {advice}")
        blocks.append(Code(f"ursprache ancestor FOLDER {shlex.join(known)}"))
    return Section("Ancestors", [*blocks, _root_priors(fit), _trees(fit)])


@page_only
def _root_priors(fit: Findings) -> Iterator[Block]:
    names = fit.roots_by_prior["uniform"].index.tolist()
    rank = {family: place for place, family in enumerate(fit.roots.index)}
    largest = sorted(range(len(names)), key=lambda tree: rank.get(names[tree], -1))[:FEW_ROWS]
    columns: Cells = {"Root of": [names[tree] for tree in largest]}
    for prior, roots in fit.roots_by_prior.items():
        columns[prior.capitalize()] = [likeliest(fit.states, shares) for shares in roots.to_numpy()[largest]]
    columns["The likeliest"] = [
        strong("changes") if depends_on_prior(fit, names[tree]) else "stays" for tree in largest
    ]
    yield Heading("How much the root prior matters")
    yield (
        "The root prior says what to expect of an ancestor before looking at its descendants: each state in its "
        "long-run share (stationary), all alike (uniform), or each in its share today (observed). A uniform prior "
        f"flatters rare, short-lived states. This run used the {fit.model[Root].kind} prior; the table keeps its rates."
    )
    yield Table("", columns, text_columns=len(columns))


@page_only
def _trees(fit: Findings) -> Iterator[Block]:
    panels = {
        f"{name} ({len(root.rows):,})": [Tree(outline(fit, root), fit.study.trees.dated)]
        for name, root in named_trees(fit).items()
        if len(root.rows) > 1 and fit.trait.has_value[list(root.rows)].any()
    }
    if not panels:
        return
    yield Heading("Within a family")
    yield (
        "Read the tree from the root, at the top left. Each pie is an ancestor, at its mean age, with the "
        "probability of each state. The tree has the groups that more than half of the sampled trees have. "
        "A › B means that all languages here from group A belong to its subgroup B, whose ancestor the pie shows."
    )
    if is_generated(fit.study):
        warning = (
            "In generated trees, a subgroup without a published or historical date is dated by a model. "
        )
        yield joined(warning, literal("--ages"), " sets those that you know.")
    yield Picker("Family", panels)
