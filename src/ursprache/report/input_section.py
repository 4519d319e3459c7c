"""The section that says what happened to the input."""

from ursprache.core.study import Study
from ursprache.core.trait import Trait
from ursprache.core.words import listing
from ursprache.report.page import Block, Bullets, Columns, Details, Section, Table, state_label


def input_section(study: Study) -> Section:
    """Give the study's notes, the count of each state, and what was left out and why."""
    blocks: list[Block] = [
        Bullets(study.notes),
        Columns([_counts(trait, len(study.traits) > 1) for trait in study.traits[:2]]),
    ]
    reasons: dict[str, list[str]] = {}
    for fate in study.fates:
        if fate.status == "dropped":
            reasons.setdefault(fate.reason, []).append(fate.language)
    if reasons:
        ranked = sorted(reasons.items(), key=lambda item: -len(item[1]))[:100]
        rows = [[reason, listing(names, 12), f"{len(names):,}"] for reason, names in ranked]
        caption = "languages.csv gives the fate of every row and tip."
        summary = f"What was left out ({sum(map(len, reasons.values())):,})"
        blocks.append(Details(summary, [Table(["Reason", "Languages", "Count"], rows, caption, texts=2)]))
    return Section("Input", blocks)


def _counts(trait: Trait, is_named: bool) -> Table:
    certain = trait.allowed[trait.allowed.sum(axis=1) == 1].sum(axis=0).tolist()
    total = int(trait.has_value.sum())
    counts = [(state_label(trait.states, name), n) for name, n in zip(trait.states, certain, strict=True)]
    others = [("One of several states", total - sum(certain))] * (total > sum(certain))
    rows = [[name, f"{count:,}", f"{count / total:.1%}"] for name, count in [*counts, *others]]
    return Table(["State", "Languages", "Share"], rows, trait.name * is_named)
