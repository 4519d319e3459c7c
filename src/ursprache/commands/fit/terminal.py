"""A fit as text and tables for the terminal."""

import io
import shlex
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd
from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from ursprache.analysis.change.dynamics import time_unit
from ursprache.analysis.findings import Findings
from ursprache.core.study import Study
from ursprache.core.words import counted, listing
from ursprache.models.model import Model
from ursprache.report.numbers import percent, probability, rate_unit, share_span, significant, span

MOST_ROWS = 12
_MOST_STATES_IN_MATRIX = 7
_WIDEST_MATRIX = 80
_LEAST_PREFERENCE = 0.75

Blocks = Iterator[RenderableType]


def show(blocks: Iterable[RenderableType], console: Console | None = None) -> None:
    """Print blocks with an empty line between them. Nothing in them counts as markup.

    In a terminal a ``Text`` breaks between words. A plain string never breaks, so paths and commands copy whole.
    """
    console = console or Console(markup=False, highlight=False, emoji=False)
    for number, block in enumerate(blocks):
        is_whole = isinstance(block, str) or (isinstance(block, Text) and not console.is_terminal)
        console.print(*[""] * bool(number), block, sep="\n", soft_wrap=is_whole)


def as_text(blocks: Iterable[RenderableType]) -> str:
    """Return what :func:`show` would print."""
    file = io.StringIO()
    show(
        blocks, Console(file=file, width=100, markup=False, highlight=False, emoji=False, force_jupyter=False)
    )
    return "\n".join(line.rstrip() for line in file.getvalue().splitlines())


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]], texts: int = 1) -> Table:
    """Lay out rows under a title. The first ``texts`` columns are aligned left, and the numbers right."""
    result = Table(
        title=title, title_justify="left", title_style="bold", box=box.SIMPLE_HEAD, show_edge=False
    )
    result.min_width = len(title)
    for number, name in enumerate(header):
        result.add_column(name, justify="left" if number < texts else "right", overflow="fold")
    for row in rows:
        result.add_row(*row)
    return result


def top_of(count: int, which: str) -> str:
    """Return what a table's title must add if it shows only the first of ``count`` rows."""
    return f": the {MOST_ROWS} {which} of {count:,}" if count > MOST_ROWS else ""


def describe_cautions(found: Findings) -> Blocks:
    """Give the reasons to doubt the whole result, if there are any."""
    if found.cautions:
        yield Text("\n".join(found.cautions), "bold red")


def describe_dry_run(study: Study, model: Model) -> Blocks:
    """Say what happened to the input, and list what was dropped."""
    yield from describe_input(study, model)
    dropped = [fate for fate in study.fates if fate.status == "dropped"]
    reasons: dict[str, list[str]] = {}
    for fate in dropped:
        reasons.setdefault(fate.reason, []).append(fate.language)
    ranked = sorted(reasons.items(), key=lambda item: -len(item[1]))[: 2 * MOST_ROWS]
    if dropped:
        rows = ([reason, listing(names, 4), f"{len(names):,}"] for reason, names in ranked)
        yield table("Left out", ["Reason", "Languages", "Count"], rows, texts=2)
    yield "Nothing was sampled."


def describe_input(study: Study, model: Model) -> Blocks:
    """Name the traits and the model, and say what happened to the input."""
    title = " and ".join(trait.name for trait in study.traits)
    yield Text.assemble((title, "bold"), "\n", "\n".join(study.notes), f"\nModel: {model}.")


def describe_trust(found: Findings) -> Text:
    """Say whether the run converged."""
    judged = found.posterior.diagnostics
    if not judged.quantities:
        return Text(f"Nothing was sampled. Log-likelihood {found.log_likelihood:.6f}.")
    return Text.assemble(
        ("Converged", "bold green") if judged.converged else ("Not converged", "bold red"),
        f": {judged.transitions:,} draws, effective sample size {int(min(judged.ess)):,} or more, ",
        f"R-hat at most {max(judged.rhat):.3f}, {counted(judged.divergences, 'divergence')}.",
    )


def describe_fit(found: Findings) -> Blocks:
    """Give the cautions, the input, the dynamics, the ancestors and the checks."""
    yield from describe_cautions(found)
    yield from describe_input(found.study, found.model)
    yield from describe_rates(found)
    yield _states(found)
    yield from _directions(found)
    yield _roots(found)
    yield from _known(found)
    yield from _extras(found)
    yield Text.assemble(("Model check", "bold"), *(f"\n{sentence}" for sentence in found.check.sentences))
    prediction = found.prediction
    lines = [
        f"Leaving out one language at a time predicts {prediction.accuracy:.1%} right, "
        f"with a mean log score of {prediction.log_score:.3f}."
    ]
    if found.evidence is not None:
        lines.append(f"Log marginal likelihood {found.evidence[0]:.2f} ± {found.evidence.error:.2f}.")
    if found.model.tree_weights == "posterior":
        name, versions, effective = (
            found.effective_trees.sort_values("effective").query("versions == versions.max()").iloc[0]
        )
        lines.append(f"The effective number of trees is {effective:.0f} of {versions:,} for {name}.")
    yield Text("\n").join([*map(Text, lines), describe_trust(found)])


def describe_rates(found: Findings) -> Blocks:
    """Give the rates: as a matrix if that fits, and else the fastest of them."""
    rates, states, is_fixed = found.rates, found.states, _is_fixed(found)
    unit = rate_unit(found.study.trees.dated)
    rates = rates.assign(
        text=rates["mean"].map(significant) + rates["prior_only"].map({True: "*", False: ""})
    )
    column = max(*map(len, states), rates["text"].str.len().max()) + 3
    is_matrix = len(states) > 2 and column * len(states) + max(map(len, states)) + 2 <= _WIDEST_MATRIX
    is_marked = is_matrix and rates["prior_only"].any()
    if is_matrix:
        cells = rates.pivot(index="source", columns="target", values="text").fillna("·")
        matrix = ([source, *cells.loc[source, list(states)]] for source in states)
        yield table(f"Rates {unit}, from row to column", ["", *states], matrix)
    rates = _without_ties(rates, found.model)
    listed, which = rates[(rates["mean"] > 0) & (not is_matrix)], "fastest"
    if found.model.jump:
        listed, which = rates.sort_values("probability", ascending=False, kind="stable"), "surest"
    elif len(listed) > MOST_ROWS:
        listed = listed.sort_values(["prior_only", "mean"], ascending=[True, False], kind="stable")
    if len(listed):
        header = ["Change", "Rate"] if is_fixed else ["Change", "Mean", "95% interval"]
        rows = [
            [row["change"], row["text"], span(row["low"], row["high"])][: len(header)]
            + ([probability(row["probability"])] if found.model.jump else [])
            for row in listed[:MOST_ROWS].to_dict("records")
        ]
        header += ["Happens at all"] * found.model.jump
        yield table(f"Rates {unit}{top_of(len(listed), which)}", header, rows)
    if is_marked or listed["prior_only"][:MOST_ROWS].any():
        yield Text("* The data says little about this rate: it rests on the prior.")
    elif unseen := int(rates["prior_only"].sum()):
        yield Text(f"The data says little about {unseen:,} of the other rates: they rest on the prior.")


def _without_ties(rates: pd.DataFrame, model: Model) -> pd.DataFrame:
    """Keep one row for each free rate, and name its ``change`` for all that share it."""
    free = pd.Series(model.index[~np.eye(len(model.states), dtype=bool)])
    tied = free.groupby(free).transform("size") - 1
    names = rates["source"] + " → " + rates["target"] + tied.map(lambda n: f" and {n:,} more" if n else "")
    if model.constraint == "target":
        names = "any → " + rates["target"]
    return rates.assign(change=names)[(free >= 0) & ~free.duplicated()]


def _is_fixed(found: Findings) -> bool:
    return found.model.prior.kind == "fixed"


def _states(found: Findings) -> Table:
    lives, shares = found.lifetimes, found.long_run
    spreads = zip(shares["mean"], shares["low"], shares["high"], strict=True)
    columns = {
        "State": list(found.states),
        "Lasts": list(map(significant, lives["median"])),
        "95% interval": list(map(span, lives["low"], lives["high"])),
        "Most stable": list(map(probability, lives["most_stable"])),
        "Today": list(map(percent, shares["today"])),
        "Long run": [percent(spread[0]) if _is_fixed(found) else share_span(*spread) for spread in spreads],
    }
    if _is_fixed(found):
        del columns["95% interval"], columns["Most stable"]
    shown = sorted(shares["today"].nlargest(MOST_ROWS).index)
    title = f"How long each state lasts, in {time_unit(found.posterior)[0]}, and its share"
    rows = ([column[state] for column in columns.values()] for state in shown)
    return table(title + (top_of(len(lives), "commonest") or " of languages"), list(columns), rows)


def _directions(found: Findings) -> Blocks:
    """Give the preferences that are fairly sure.

    Fixed rates need none, and under rates by target they would only repeat the long-run shares.
    """
    if _is_fixed(found) or found.model.constraint == "target" or not len(found.directions):
        return
    sure = found.directions[found.directions["probability"] >= _LEAST_PREFERENCE]
    ranked = sure.sort_values("probability", ascending=False, kind="stable")[:MOST_ROWS]
    rows = [
        [f"{source} → {target}", f"{other} → {end}", probability(chance), significant(ratio)]
        for source, target, other, end, chance, ratio, *_ in ranked.itertuples(index=False)
    ]
    header = ["Change", "Is faster than", "Probability", "Times as fast"]
    if rows:
        yield table(f"Preferred directions{top_of(len(sure), 'surest')}", header, rows, 2)
    else:
        yield Text(f"No direction of change is preferred with a probability of {_LEAST_PREFERENCE} or more.")


def _known(found: Findings) -> Blocks:
    if found.model.known:
        names = [clade.name for clade, _ in found.model.known]
        yield (
            f"This run takes {listing(names)} as known. To test that, fit again without --known, and then:\n"
            f"  ursprache ancestor FOLDER {shlex.join(names)}"
        )


def _roots(found: Findings) -> Table:
    families, rows = found.families[:MOST_ROWS], []
    for (family, languages, age, _), (_, shares) in zip(
        families.itertuples(), found.roots.iterrows(), strict=False
    ):
        likeliest = shares.sort_values(ascending=False, kind="stable")[:3]
        named = ", ".join(f"{state} {probability(p)}" for state, p in likeliest.items() if p >= 0.05)
        rows.append([family, named or "all below 0.05", f"{languages:,}", significant(age)])
    header = ["Family", "Likeliest states", "Languages", "Age" if found.study.trees.dated else "Depth"]
    return table(f"Ancestors of the families{top_of(len(found.families), 'largest')}", header, rows, 2)


def _extras(found: Findings) -> Blocks:
    """Give the parameters beyond the rates, the families that stand out, and the likeliest borrowers."""
    others = found.parameters.loc[[" → " not in name for name in found.parameters["quantity"]]]
    if len(others):
        rows = ([name, significant(mean), span(low, high)] for name, mean, low, high, *_ in others.to_numpy())
        yield table("Further parameters", ["Parameter", "Mean", "95% interval"], rows)
    lines = []
    unusual = found.family_rates[found.family_rates["stands_out"].astype(bool)]
    if len(unusual):
        changes = (unusual["source"] + " → " + unusual["target"]).replace("* → *", "all changes")
        names = unusual["family"] + " (" + changes + " ×" + unusual["ratio"].map(significant) + ")"
        lines.append(f"Families that stand out: {listing(names)}.")
    likely = found.borrowers[found.borrowers["borrowed"] > 0.5]
    if len(likely):
        names = likely["name"] + " (" + likely["value"] + ", " + likely["borrowed"].map(probability) + ")"
        lines.append(f"Most likely to have borrowed: {listing(names)}.")
    if lines:
        yield Text("\n".join(lines))
