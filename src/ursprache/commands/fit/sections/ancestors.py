"""The section on the ancestors: of each family, under other root priors, and within each tree."""

import shlex
from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from ursprache.analysis.checks.cautions import is_saturated
from ursprache.analysis.findings import Findings
from ursprache.commands.fit.sections.findings import depends_on_prior, rests_on_few_families
from ursprache.commands.fit.sections.tree_rows import named_trees, outline
from ursprache.core.numbers import significant, whole
from ursprache.core.words import counted, listing
from ursprache.models.parts.ancestors import Ancestors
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
from ursprache.report.phrases import aside, by_view, joined, likeliest, literal, share_bar, state_key, strong
from ursprache.report.sections.methods import command_line, is_generated

_FOR_RECONSTRUCT = ("data", "sheet", "glottolog", "missing", "states", "recode", "main_states", "ambiguous")
"""The options that say how the data is read."""


def ancestor_section(fit: Findings) -> Section:
    """Give each family's ancestor and those asked about, which model they come from, and the summary trees."""
    table, count = _table(fit, "Ancestors of the families", "Family", fit.roots, fit.families), len(fit.roots)
    blocks: list[Block] = [state_key(fit.states), replace(table, page_rows=FEW_ROWS, order="largest")]
    if count > FEW_ROWS:
        full_table = replace(table, title="", brief_rows=0, page_rows=count, sortable=True)
        blocks.append(Details(f"All {count:,} families and isolates", [full_table]))
    if len(asked := fit.subgroups):
        shares, facts = asked.iloc[:, : len(fit.states)], asked.iloc[:, len(fit.states) :]
        blocks.append(replace(_table(fit, "Subgroups", "Ancestor of", shares, facts), brief_rows=len(asked)))
    blocks += [which_model(fit), *_wider_data(fit)]
    if known := [clade.name for clade, _ in fit.model[Observations].known]:
        advice = "To test that, fit again without --known, and then:"
        blocks.append(f"This run takes {listing(known)} as known. {advice}")
        blocks.append(Code(f"ursprache ancestor FOLDER {shlex.join(known)}"))
    if fit.ancestor_model == "chain":
        blocks.append(_root_priors(fit))
    return Section("Ancestors", [*blocks, _trees(fit)])


def _table(fit: Findings, title: str, header: str, probabilities: pd.DataFrame, facts: pd.DataFrame) -> Table:
    rows = probabilities.to_numpy().tolist()
    columns: Cells = {
        header: facts.index,
        aside("Probabilities"): (share_bar(fit.states, shares) for shares in rows),
        aside("Likeliest state"): (likeliest(fit.states, shares) for shares in rows),
        by_view(brief="Likeliest states", page=""): (likeliest(fit.states, shares, 3) for shares in rows),
        "Languages": map(whole, facts["languages"]),
        "Age in years" if fit.study.trees.dated else "Depth": map(significant, facts["age"]),
    }
    footnote = (
        "The rates are saturated, so these say little more than how common each state is, overall or nearby."
    )
    return Table(title, columns, text_columns=4, footnote=footnote if is_saturated(fit) else "")


def which_model(fit: Findings) -> str:
    """Say which model the ancestors come from, and why the other may differ."""
    part = fit.model.part(Ancestors)
    options = listing(part.chain_options) if part else ""
    if fit.ancestor_model == "tendency":
        return joined(
            "Ancestors come from the tendency model, as in ",
            literal("ursprache reconstruct"),
            ". All else comes from a Markov chain",
            f", and only that honours {options}." if options else ".",
            aside(
                " The tendency model lets an ancestor vary as a living language does, and relatives drift alike. On "
                "known ancestors it is right more often than the chain, which is too sure of itself. ",
                literal("--ancestors chain"),
                " gives the chain's answers.",
            ),
        )
    return joined(
        "Ancestors come from the Markov chain that gives the rates",
        f", since only it can honour {options}. " if options else ". ",
        literal("ursprache reconstruct"),
        " may differ: its tendency model lets an ancestor vary as a living language does. On known ancestors that "
        "is right more often, and the chain is too sure of itself.",
    )


def _wider_data(fit: Findings) -> list[Block]:
    """Point a fit of a few families to the command that learns from the whole world."""
    if not rests_on_few_families(fit):
        return []
    families = counted(len(fit.families), "family", "families")
    text = (
        f"With only {families}, this run knows little of how common and how stable each state is elsewhere."
    )
    options = fit.settings.get("options", {})
    if not options.get("families"):
        return [f"{text} ursprache reconstruct learns that from the whole world, given data that covers it."]
    kept = {name: value for name, value in options.items() if name in _FOR_RECONSTRUCT}
    kept |= {"names": [str(fit.families.index[0])], "trait": fit.trait.id}
    command = command_line({"command": "reconstruct", "options": kept})
    return [f"{text} This learns that from all the data:", Code(command)]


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
        "The root prior says what to expect of an ancestor before looking at its descendants: each state in a "
        "share that is estimated (learned), in its long-run share (stationary), all alike (uniform), "
        "or each in its share among all languages of the "
        "source (observed). A uniform prior "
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
