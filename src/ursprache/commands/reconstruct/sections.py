"""The sections of a reconstruction's report."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from ursprache.commands.reconstruct.answers import BANDS, GIVEN, UNATTESTED, Answer, Answers
from ursprache.commands.reconstruct.result import Profiles
from ursprache.core.numbers import percent, probability, significant, whole
from ursprache.core.words import counted, listing
from ursprache.report.blocks import FEW_ROWS, Block, Bullets, Cells, Details, Heading, Table, page_only
from ursprache.report.phrases import (
    aside,
    by_view,
    joined,
    likeliest,
    link,
    literal,
    remark,
    shaded,
    shorten,
    state_label,
    strong,
)

Summary = Mapping[str, Any]

_LEADING_ROWS = 6
_BRIEF_COLUMNS = 4
_EVERY_ROW = 100_000
_WORTH_LISTING = 0.25
"""A change is listed if it has at least this probability."""
_YARDSTICKS = {"sounds": "Sounds of proto-languages", "grambank": "Grammar of ancient and proto-languages"}


def _short(text: str, most: int = 44) -> str:
    return by_view(brief=shorten(text, most), page=text)


def confidence(answer: Answer) -> str:
    """Give the probability of the likeliest state, unless the data gives that state."""
    return "given" if answer.group == GIVEN else probability(answer.probability)


def _among_descendants(answer: Answer) -> str:
    return f"{answer.counts[answer.best]:,.0f} of {answer.coded:,}"


def distinctive(answers: Iterable[Answer]) -> list[Answer]:
    """Return the likely states that most languages of the data lack: the most telling first, the given ones last."""
    rare = (answer for answer in answers if answer.is_likely and answer.shares[answer.best] < 0.5)
    return sorted(rare, key=lambda answer: (answer.group == GIVEN, -answer.surprise))


def profile_blocks(summary: Summary, title: str, answers: Collection[Answer]) -> tuple[Table, Block]:
    """Return the few answers that tell most for the brief view, and for the page all by how sure they are."""
    ranked, heading = sorted(answers, key=lambda answer: -answer.surprise), f"What sets {title} apart"
    if not (telling := distinctive(answers)):
        heading = f"The surest answers for {title}"
        telling = sorted((each for each in answers if each.is_likely), key=lambda each: -each.probability)
    # The heat map shows a few traits whole.
    telling = telling[:_LEADING_ROWS] if len(ranked) > FEW_ROWS else []
    columns = {"Answer": [answer.statement for answer in telling], "Probability": map(confidence, telling)}
    return Table(heading, columns, page_rows=0), _bands(summary, ranked)


@page_only
def _bands(summary: Summary, ranked: list[Answer]) -> Iterator[Block]:
    yield "Within each group, the answers that are most unusual among the languages of the data come first."
    upper = dict(zip(BANDS, [math.inf, *BANDS.values()], strict=False))
    for group in (GIVEN, *BANDS):
        if not (members := [answer for answer in ranked if answer.group == group]):
            continue
        yield Heading(f"{group}: {counted(len(members), 'trait')}")
        if group == GIVEN:
            yield joined(
                f"These repeat the data's own row for {members[0].anchor}. ",
                literal("--hide-proto-languages"),
                " reconstructs them instead.",
            )
        else:
            yield f"{_span(BANDS[group], upper[group])}. {_rightness(summary, BANDS[group], upper[group])}"
        shown = len(members) if len(members) <= FEW_ROWS else _LEADING_ROWS
        yield _statements(members[:shown])
        if rest := members[shown:]:
            yield Details(f"The other {len(rest):,}", [_statements(rest)])
    if missing := [answer.label for answer in ranked if answer.group == UNATTESTED]:
        yield Heading(f"{UNATTESTED}: {counted(len(missing), 'trait')}")
        yield (
            "No descendant has a value for these. Their probabilities in ancestors.csv are only what relatives and "
            "neighbours would lead one to expect."
        )
        yield Details("The traits", [Table("", {"Trait": sorted(missing)}, page_rows=_EVERY_ROW)])


def _statements(answers: list[Answer]) -> Table:
    def with_counts(answer: Answer) -> str:
        share = percent(answer.shares[answer.best])
        counts = remark(f"True of {_among_descendants(answer)} descendants, and of {share} of all languages")
        return joined(answer.statement, counts)

    columns: Cells = {"Answer": map(with_counts, answers), "Probability": map(confidence, answers)}
    return Table("", columns, page_rows=_EVERY_ROW)


def heat_map(titles: Mapping[str, str], answers: Answers) -> list[Block]:
    """Set the ancestors side by side, with a row for each trait. The brief view has it only if it is small."""

    def cell(answer: Answer) -> str:
        if answer.group == UNATTESTED:
            return by_view(brief="no data", page="–")
        shade = shaded(answer.meanings, answer.meanings[answer.best], answer.probability, confidence(answer))
        # A single column leaves the terminal room for the rival states.
        has_room = len(answers) == 1 or (len(traits) == 1 and len(answers) > _BRIEF_COLUMNS)
        return by_view(brief=_verdict(answer) if has_room else shade, page=shade)

    traits = list(next(iter(answers.values())).values())
    columns: Cells
    # The spaces keep a name from clashing with the first header.
    if len(traits) <= _BRIEF_COLUMNS < len(answers):
        columns = {"Ancestor": titles.values()}
        for each in traits:
            columns[_short(f"{each.label} ", 24)] = [cell(answers[name][each.trait]) for name in answers]
    else:
        columns = {"Trait": [_short(each.label, 40) for each in traits]}
        columns |= {f"{titles[name]} ": list(map(cell, answers[name].values())) for name in answers}
    is_small = len(traits) <= FEW_ROWS and len(columns) <= 1 + _BRIEF_COLUMNS
    caption = joined(
        "Each state has its colour, the deeper the surer. A dash means that no descendant has a value. ",
        link("ancestors.csv"),
        " has the probability of every state.",
    )
    title, brief_rows = "The likeliest states", 3 * FEW_ROWS if is_small else 0
    return [
        Table(title, columns, caption=caption, brief_rows=brief_rows, page_rows=_EVERY_ROW, sortable=True)
    ]


def change_blocks(result: Profiles, titles: Mapping[str, str], answers: Answers) -> Iterator[Block]:
    """Say what changed between each ancestor and the nearest one above it."""
    pairs = {name: about["parent"] for name, about in result.summary["ancestors"].items() if about["parent"]}
    if pairs:
        yield aside(
            "“At least” is the least probability of a change that the two reconstructions allow, however they depend "
            "on each other. ",
            link("changes.csv"),
            f" also has the differences for which it is under {_WORTH_LISTING}.",
        )
    changes = result.changes[result.changes["least_probability"] >= _WORTH_LISTING]
    for name, parent in pairs.items():
        rows, title = changes[changes["ancestor"] == name], f"From {titles[parent]} to {titles[name]}"
        is_brief = len(pairs) < _BRIEF_COLUMNS
        if rows.empty:
            text = f"{title}, no trait shows a clear change."
            yield text if is_brief else aside(text)
        before, after = ([answers[each][trait] for trait in rows["trait"]] for each in (parent, name))
        columns: Cells = {
            "Trait": [_short(answer.label) for answer in after],
            "Before": map(_state, before),
            "After": map(_state, after),
            "At least": map(probability, rows["least_probability"]),
        }
        yield Table(
            title,
            columns,
            text_columns=3,
            brief_rows=_LEADING_ROWS if is_brief else 0,
            order="surest changes",
        )


def _state(answer: Answer) -> str:
    return joined(
        state_label(answer.meanings, answer.meanings[answer.best]), aside(f" ({confidence(answer)})")
    )


def comparison_blocks(result: Profiles, titles: Mapping[str, str], answers: Answers) -> Iterator[Block]:
    """List the disagreements with the user's table, the sharpest first, and fold the agreements away."""

    def table(agrees: str, title: str, brief_rows: int) -> Table:
        rows = result.comparison[result.comparison["agrees"] == agrees].sort_values(
            "probability_of_yours", kind="stable"
        )
        ours = [answers[name][trait] for name, trait in zip(rows["ancestor"], rows["trait"], strict=True)]
        columns: Cells = {
            "Ancestor": [titles[name] for name in rows["ancestor"]],
            "Trait": [_short(answer.label, 40) for answer in ours],
            "Yours": map(_yours, ours, rows["yours"], rows["probability_of_yours"]),
            "Ursprache": [f"{answer.meanings[answer.best]} ({confidence(answer)})" for answer in ours],
            aside("Descendants"): map(_among_descendants, ours),
        }
        return Table(
            title, columns, text_columns=4, brief_rows=brief_rows, order="sharpest", page_rows=_EVERY_ROW
        )

    if result.comparison.empty:
        return
    counts = result.comparison["agrees"].value_counts()
    yield aside("Your table took no part in the fit. ", link("comparison.csv"), " has every row.")
    yield table("no", "Where your reconstruction differs", FEW_ROWS)
    if "yes" in counts:
        yield Details(f"Where it agrees ({counts['yes']:,})", [table("yes", "", 0)])
    if "" in counts:
        rows = result.comparison[result.comparison["agrees"] == ""]
        cells = (
            f"{trait} of {titles[name]}" for name, trait in zip(rows["ancestor"], rows["trait"], strict=True)
        )
        yield f"There is no reconstruction to compare with yours for {listing(cells)}."


def _yours(answer: Answer, states: str, share: float) -> str:
    words = states.split("|")
    note = "no state of the data" if set(words).isdisjoint(answer.states) else probability(share)
    return f"{' or '.join(map(answer.meaning, words))} ({note})"


@page_only
def evidence_blocks(summary: Summary, name: str, traits: Mapping[str, Answer]) -> Iterator[Block]:
    """Show for each trait which branches have which state, and what anchors it."""
    about, answers = summary["ancestors"][name], list(traits.values())
    branches = ", ".join(f"{branch} ({count:,})" for branch, count in about["branches"].items())
    yield f"Its branches, with their languages in the data: {branches or 'none'}."
    if anchors := anchors_of(answers):
        yield f"It is anchored by {anchors}. The farther away an anchor is, the more may have changed unseen."
    if unanchored := sum(answer.basis == "descendants" for answer in answers):
        which = "any trait" if unanchored == len(answers) else counted(unanchored, "trait")
        yield (
            f"No attested language anchors {which}. A change that all branches made in parallel would go unseen, as "
            "the loss of case in Romance would without Latin."
        )
    key = joined(
        "Each branch stands under its commonest state. “3/4” is three of its four languages with a value. ",
        link("branches.csv"),
        " has all counts.",
    )
    items = [
        joined(strong(answer.label), " — ", _verdict(answer), *_by_branch(answer), _anchor(answer))
        for answer in answers
    ]
    blocks: list[Block] = [key, Bullets(items)]
    yield from blocks if len(items) <= FEW_ROWS else [Details(f"Each of the {len(items):,} traits", blocks)]


def anchors_of(answers: Iterable[Answer]) -> str:
    """Name the attested languages that anchor an ancestor's answers."""
    anchors = Counter(_with_distance(answer) for answer in answers if answer.basis == "anchored")
    named = [f"{anchor} for {counted(count, 'trait')}" for anchor, count in anchors.most_common()]
    return ", and by ".join([*named[:2], "others"] if len(named) > 3 else named)


def _with_distance(answer: Answer) -> str:
    is_apart = answer.anchor_years > 0
    return f"{answer.anchor}, {significant(answer.anchor_years)} years away," if is_apart else answer.anchor


def _verdict(answer: Answer) -> str:
    if answer.group == UNATTESTED:
        return "not reconstructed"
    return _state(answer) if answer.group == GIVEN else likeliest(answer.meanings, answer.probabilities, 3)


def _by_branch(answer: Answer) -> Iterator[str]:
    groups: dict[int | None, list[str]] = {}
    for branch, counts in answer.branches.items():
        most, total = max(counts), round(sum(counts))
        if counts.count(most) > 1:
            groups.setdefault(None, []).append(branch)
        else:
            groups.setdefault(counts.index(most), []).append(
                f"{branch} {round(most, 1):g}/{total}" if total > 1 else branch
            )
    for state in sorted(groups, key=lambda state: (state != answer.best, state is None)):
        label = "Evenly divided" if state is None else state_label(answer.meanings, answer.meanings[state])
        yield remark(label, f": {', '.join(groups[state])}")
    if not groups:
        yield remark("No descendant has a value.")


def _anchor(answer: Answer) -> str:
    if answer.group == GIVEN:
        return remark(f"The data gives this for {answer.anchor}.")
    if not answer.anchor:
        return remark("No anchor.")
    return remark(f"Anchor: {_with_distance(answer)} has {' or '.join(answer.anchor_states)}.")


def _span(low: float, high: float) -> str:
    if high > 1:
        return f"A probability of {low} or more"
    return f"A probability from {low} to {high}" if low else f"A probability under {high}"


def _pooled(rows: Iterable[Mapping[str, Any]], low: float, high: float) -> tuple[int, float]:
    """Return the number of the yardstick's answers whose confidence lay in a band, and the share that was right."""
    inside = [row for row in rows if low <= (row["low"] + row["high"]) / 2 < high]
    answers = sum(row["answers"] for row in inside)
    return answers, sum(row["answers"] * row["right"] for row in inside) / max(answers, 1)


def _rightness(summary: Summary, low: float, high: float) -> str:
    answers, right = _pooled(summary["track_record"], low, high)
    return f"On known ancestors, {percent(right)} of such answers were right." if answers else ""


def record_sentence(summary: Summary) -> str:
    """Say in one sentence how often answers of each confidence were right."""
    bands = zip(BANDS.items(), [math.inf, *BANDS.values()], strict=False)
    shares = {band: _pooled(summary["track_record"], low, high) for (band, low), high in bands}
    parts = [
        f"{percent(right)} of the {band.lower()}" for band, (answers, right) in shares.items() if answers
    ]
    if not parts:
        return ""
    return f"Tested on known ancestors, {', '.join(parts[:-1])} and {parts[-1]} answers were right."


@page_only
def record_blocks(summary: Summary) -> Iterator[Block]:
    """Give the yardstick's table."""
    if not summary["track_record"]:
        return
    yield (
        "The model was tested on ancestors whose states were hidden from it: the sounds of proto-languages as "
        "specialists reconstructed them, and the grammar of Grambank's ancient languages and proto-languages. "
        "Other traits and other trees may fare differently."
    )
    columns: dict[str, list[str]] = {"Answer": [], "Probability": []}
    for (band, low), high in zip(BANDS.items(), [math.inf, *BANDS.values()], strict=False):
        columns["Answer"].append(band)
        columns["Probability"].append(_span(low, high).removeprefix("A probability ").removeprefix("of "))
        for dataset, title in _YARDSTICKS.items():
            answers, right = _pooled(
                (row for row in summary["track_record"] if row["dataset"] == dataset), low, high
            )
            columns.setdefault(title, []).append(f"{percent(right)} of {whole(answers)}" if answers else "–")
    yield Table("How often the likeliest state was right", columns, text_columns=2)
