"""What was read, and what became of it."""

from collections.abc import Iterator, Sequence

import numpy as np

from ursprache.core.arrays import Ints
from ursprache.core.languages import Languages
from ursprache.core.numbers import percent, whole
from ursprache.core.study import Study
from ursprache.core.trait import Trait
from ursprache.core.words import listing
from ursprache.models.model import Model
from ursprache.report.blocks import FEW_ROWS, Block, Bullets, Columns, Details, Section, Table, page_only
from ursprache.report.phrases import by_view, state_label


def placed_rows(languages: Languages, trait: Trait) -> Ints:
    """Return the languages that a map can show: those with a value and coordinates."""
    return np.flatnonzero(trait.has_value & np.isfinite(languages.latitude + languages.longitude))


def input_section(study: Study, model: Model | str, *, is_dry_run: bool = False) -> Section:
    """Give the study's notes and the model, the count of each state, and what was left out and why."""
    names: dict[str, list[str]] = {}
    for fate in study.fates:
        if fate.status == "dropped":
            names.setdefault(fate.reason, []).append(fate.name or fate.language)
    reasons = sorted(names, key=lambda reason: -len(names[reason]))
    columns: dict[str, Sequence[str]] = {
        "Reason": reasons,
        "Languages": [by_view(brief=listing(names[why], 4), page=listing(names[why], 12)) for why in reasons],
        "Count": [whole(len(names[why])) for why in reasons],
    }
    left_out = Table(
        "Left out",
        columns,
        text_columns=2,
        caption="languages.csv gives the fate of every row and tip.",
        brief_rows=2 * FEW_ROWS if is_dry_run else 0,
        page_rows=100,
        order="commonest reasons",
    )
    blocks: list[Block] = [Bullets([*study.notes, f"Model: {model}."]), Columns([_state_counts(study)])]
    if names:
        blocks.append(Details(f"What was left out ({sum(map(len, names.values())):,})", [left_out]))
    return Section("Input", blocks)


@page_only
def _state_counts(study: Study) -> Iterator[Table]:
    for trait in study.traits:
        numbers = trait.allowed[trait.allowed.sum(axis=1) == 1].sum(axis=0).tolist()
        total = int(trait.has_value.sum())
        labels: list[str] = [state_label(trait.states, name) for name in trait.states]
        if total > sum(numbers):
            labels.append("Several states, or one of several")
            numbers.append(total - sum(numbers))
        shares = (percent(number / total) for number in numbers)
        yield Table(trait.name, {"State": labels, "Languages": map(whole, numbers), "Share": shares})
