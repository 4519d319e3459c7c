"""What a reconstruction says. It is drawn from the summary and the tables alone."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ursprache.commands.reconstruct.answers import BANDS, GIVEN, UNATTESTED, Answer, Answers, gather
from ursprache.commands.reconstruct.result import Profiles
from ursprache.commands.reconstruct.sections import (
    anchors_of,
    change_blocks,
    comparison_blocks,
    confidence,
    distinctive,
    evidence_blocks,
    heat_map,
    profile_blocks,
    record_blocks,
    record_sentence,
)
from ursprache.core.numbers import significant
from ursprache.core.study import Citation
from ursprache.core.words import counted, listing
from ursprache.formats.citations import reference
from ursprache.report.blocks import (
    FEW_ROWS,
    Block,
    Bullets,
    Document,
    Picker,
    Section,
    Table,
    page_only,
)
from ursprache.report.phrases import aside, joined, link, literal, remark, strong
from ursprache.report.sections.methods import credit_blocks

_FEW_ANCESTORS = 4
"""With more, the findings quote no answers."""
_WELL_SUPPORTED = 0.5


def describe(result: Profiles) -> Document:
    """Give each ancestor's profile, how they differ, and what the answers rest on."""
    summary, answers = result.summary, gather(result)
    titles = {name: about["title"] for name, about in summary["ancestors"].items()}
    if len(set(titles.values())) < len(titles):
        titles = {name: name for name in titles}
    profiles = {
        titles[name]: profile_blocks(summary, titles[name], answers[name].values()) for name in answers
    }
    briefs = [brief for brief, _ in profiles.values()] if len(answers) <= _FEW_ANCESTORS else []
    pages = {title: page for title, (_, page) in profiles.items()}
    evidence = {titles[name]: evidence_blocks(summary, name, answers[name]) for name in answers}
    fates = aside(link("languages.csv"), " gives the fate of every row and tip.")
    sections = [
        Section("Profile", [*briefs, _one_of(pages), _left_out(result)]),
        Section("All traits", heat_map(titles, answers)),
        Section("Changes", list(change_blocks(result, titles, answers))),
        Section("Your reconstruction", list(comparison_blocks(result, titles, answers))),
        Section("Evidence", [_one_of(evidence)]),
        Section("Track record", [record_blocks(summary)]),
        Section("Input", [Bullets(summary["notes"]), fates]),
        Section("Methods", [_methods(result)]),
    ]
    traits = len(next(iter(answers.values())))
    families = counted(summary["families"], "family", "families and isolates")
    subtitle = (
        f"{counted(traits, 'trait')} of {summary['source']}, learned from "
        f"{counted(summary['languages'], 'language')} in {families}"
    )
    findings = list(_findings(result, titles, answers))
    cautions = list(_cautions(result, titles))
    return Document(
        listing(titles.values(), 4), subtitle, cautions, findings, record_sentence(summary), sections
    )


def _one_of(panels: Mapping[str, Block]) -> Block:
    """Let the page's reader choose an ancestor."""
    if len(panels) == 1:
        return next(iter(panels.values()))
    return Picker("Ancestor", {title: [panel] for title, panel in panels.items()})


def _findings(result: Profiles, titles: Mapping[str, str], answers: Answers) -> Iterator[str]:
    summary, is_few = result.summary, len(answers) <= _FEW_ANCESTORS
    if len(answers) > FEW_ROWS:
        every = [answer for traits in answers.values() for answer in traits.values()]
        yield f"Of {counted(len(every), 'answer')} for {len(answers)} ancestors: {_tally(every)}."
    else:
        for name, traits in answers.items():
            quoted = [
                remark(f"{each.statement}: {confidence(each)}")
                for each in distinctive(traits.values())[: 3 if is_few else 0]
            ]
            yield joined(_overview(summary, name, titles[name], traits.values()), *quoted)

    def with_basis(basis: str) -> dict[str, int]:
        counts = {name: sum(each.basis == basis for each in answers[name].values()) for name in answers}
        return {titles[name]: count for name, count in counts.items() if count}

    def named(counts: Mapping[str, int]) -> str:
        total = len(next(iter(answers.values())))
        return listing(
            title if count == total else f"{title} ({counted(count, 'trait')})"
            for title, count in counts.items()
        )

    if given := with_basis("given"):
        yield joined(
            f"The data itself gives values for {named(given)}. Those are repeated, and not reconstructed. ",
            literal("--hide-proto-languages"),
            " infers them from the other languages instead.",
        )
    if unattested := with_basis("no descendants"):
        yield f"No descendant has a value, and so there is no reconstruction, for {named(unattested)}."
    for name in answers if is_few else ():
        if anchors := anchors_of(answers[name].values()):
            yield f"{titles[name]} is anchored by {anchors}. What changed in between would go unseen."
    if unanchored := with_basis("descendants"):
        yield (
            f"No attested language anchors {named(unanchored)}. If the branches drifted in parallel, as Romance did "
            "in losing case, that would go unseen."
        )
    if len(compared := result.comparison[result.comparison["agrees"] != ""]):
        against = compared[compared["agrees"] == "no"]
        yield (
            f"Your reconstruction agrees in {len(compared) - len(against):,} of {counted(len(compared), 'answer')}, "
            f"and differs in {len(against):,}."
        )


def _overview(summary: Mapping[str, Any], name: str, title: str, answers: Iterable[Answer]) -> str:
    about = summary["ancestors"][name]
    age = f", about {significant(about['age'])} years ago" if summary["dated"] else ""
    return joined(strong(title), f" ({counted(about['descendants'], 'descendant')}{age}): {_tally(answers)}.")


def _tally(answers: Iterable[Answer]) -> str:
    counts = Counter(answer.group for answer in answers)
    return ", ".join(
        f"{counts[group]:,} {group.lower()}" for group in (GIVEN, *BANDS, UNATTESTED) if counts[group]
    )


def _cautions(result: Profiles, titles: Mapping[str, str]) -> Iterator[str]:
    traits = result.traits
    if doubtful := traits.loc[traits["status"] == "not converged", "trait"].tolist():
        yield f"The fit did not converge for {listing(doubtful)}. Take their probabilities as rough."
    for name, about in result.summary["ancestors"].items():
        if about["support"] < _WELL_SUPPORTED and "," not in name:
            yield (
                f"In most of the trees, {titles[name]} is no clade: it is taken as the latest common ancestor of "
                "its languages, from which others descend too."
            )


def _left_out(result: Profiles) -> Table:
    traits = result.traits[result.traits["reason"] != ""]
    columns = {"Trait": traits["trait"], "Reason": traits["reason"]}
    return Table("Traits without probabilities", columns, text_columns=2, brief_rows=5)


@page_only
def _methods(result: Profiles) -> Iterator[Block]:
    summary = result.summary
    yield (
        f"We reconstructed {counted(result.ancestors['trait'].nunique(), 'trait')} of {summary['source']} with "
        f"Ursprache {summary['version']}, from {counted(summary['languages'], 'language')}. "
        f"{summary['trees']['description']}"
    )
    yield summary["model"]
    yield (
        "An ancient language or proto-language close to an ancestor in the trees anchored it: the ancestor was "
        "taken to share its state with a probability that falls with the time between them."
    )
    keys = ["minka2001", *(["phoible", "bdproto", "grambank"] if summary["track_record"] else [])]
    works = [*map(reference, keys), *(Citation(**citation) for citation in summary["citations"])]
    yield from credit_blocks(works, summary["settings"])
