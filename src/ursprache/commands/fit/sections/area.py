"""The finding and the section on the areal field."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ursprache.analysis.area import LEAST_SHARE
from ursprache.analysis.findings import Findings
from ursprache.commands.fit.sections.dynamics import change_label, figure, value_labels
from ursprache.core.numbers import percent, probability, significant, whole
from ursprache.core.words import listing
from ursprache.report.blocks import FEW_ROWS, Block, Cells, Details, Heading, Table, page_only
from ursprache.report.phrases import joined, state_key, state_label, strong

_NAMED_GROUPS = 3


def area_finding(fit: Findings) -> str:
    """Say how much goes with area, and which languages it explains most of."""
    if not fit.area_share:
        return ""
    middle, low, high = map(percent, fit.area_share.values())
    variation = "of the variation in which state a language changes to"
    if not fit.shows_area:
        text = f"There is no clear sign that neighbours change alike, though up to {high} {variation} may go with area."
        return joined(strong("Area. "), text)
    text = (
        f"Neighbours change alike: about {middle} {variation} goes with area (95% interval {low} to {high})."
    )
    groups = _groups(fit, fit.areal_languages.query("neighbours > 0.5"))[:_NAMED_GROUPS].to_dict("records")
    named = joined(
        *(joined(state_label(fit.states, row["value"]), f" in {row['clade']}") for row in groups),
        between=", ",
    )
    examples = named and joined(
        " Among states shared with unrelated neighbours, it best explains ", named, "."
    )
    return joined(strong("Area. "), text, examples)


def _groups(fit: Findings, table: pd.DataFrame) -> pd.DataFrame:
    """Gather the languages that probably owe their state to the area, by family and state, the most first."""
    languages, rows = fit.study.languages, []
    lineages = dict(zip(languages.label, languages.lineage, strict=True))
    likely = table.query("areal > 0.5")
    for (family, value), group in likely[likely["value"].isin(fit.states)].groupby(["family", "value"]):
        levels = zip(*(lineages[label] for label in group["language"]), strict=False)
        shared = [family, *(names[0] for names in levels if len(set(names)) == 1)]
        names, means = group["name"].tolist(), group[["areal", "inherited", "neighbours"]].mean()
        clade = names[0] if len(names) == 1 else f"{len(names)} {shared[-1]} languages"
        rows.append((family, value, clade, names, *means, group["areal"].sum()))
    table = pd.DataFrame(
        rows, columns=["family", "value", "clade", "names", "areal", "inherited", "neighbours", "total"]
    )
    return table.sort_values("total", ascending=False, kind="stable")


@page_only
def area_blocks(fit: Findings) -> Iterator[Block]:
    """Map what each area favours, and list the languages and the changes that it explains."""
    if not fit.area_share:
        return
    yield (
        "Each branch, ancient ones too, leans to the states that its area favours, and daughters inherit what it "
        "changed to. Today's map counts for less the older a branch is. The model cannot tell contact from other "
        "reasons for neighbours to change alike, such as a shared substrate or a drift among close relatives."
    )
    blocks: list[Block] = [state_key(fit.states), figure("area", fit, legend=False)]
    if fit.shows_area:
        yield from [*blocks, Heading("What the area explains"), *_explained(fit)]
    else:
        warning = (
            f"The area's share may be below {percent(LEAST_SHARE)}, so this map rests much on the prior."
        )
        yield Details("What each area may favour", [warning, *blocks])


def _explained(fit: Findings) -> Iterator[Block]:
    yield "A change is areal if the area, and not chance, chose the state that it led to."
    if fit.ancestor_model == "tendency":
        yield (
            "These changes rest on the chain's own ancestors, which may differ from those given below. Where an "
            "ancestor is uncertain there, what counts as a change here may be a retention."
        )
    groups, changes = _groups(fit, fit.areal_languages), fit.areal_changes
    changes = changes.iloc[np.argsort(-(changes["areal"] * changes["languages"]).to_numpy(), kind="stable")]
    by_group: Cells = {
        "Family": groups["family"],
        "State": value_labels(fit, groups["value"]),
        "Languages": (listing(names, 6) for names in groups["names"]),
        "Areal": map(probability, groups["areal"]),
        "And inherited": map(probability, groups["inherited"]),
        "Neighbours": (percent(share) if pd.notna(share) else "–" for share in groups["neighbours"]),
    }
    caption = (
        "The mean probability that their state goes back to such a change, and that moreover an ancestor made it. "
        "Neighbours is the share of the nearest unrelated languages with that state: if it is low, the area may "
        "favour the state only because this family has it there. areal_languages.csv has every language."
    )
    title = "Languages that probably owe their state to the area"
    yield Table(title, by_group, text_columns=3, caption=caption, page_rows=FEW_ROWS, order="largest groups")
    by_branch: Cells = {
        "On the way to": changes["branch"],
        "Family": changes["family"],
        "Change": (change_label(fit, *pair) for pair in changes[["source", "target"]].to_numpy()),
        "Languages": map(whole, changes["languages"]),
        "Faster by": (f"×{significant(factor)}" for factor in changes["factor"]),
        "Areal": map(probability, changes["areal"]),
    }
    if "age" in changes:
        by_branch["Years ago"] = map(significant, changes["age"])
    caption = (
        "The probability that the change happened on that branch, owing to the area. The order is by that, times "
        "the number of languages that keep the change. areal_changes.csv has all."
    )
    title = "The changes that it best explains"
    yield Table(title, by_branch, text_columns=3, caption=caption, page_rows=2 * FEW_ROWS, order="weightiest")
