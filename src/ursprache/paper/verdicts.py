"""The rule by which each published claim is judged."""

from importlib import resources
from typing import Any

import pandas as pd

from ursprache.paper.measures import Estimate, measure
from ursprache.paper.recipe import MAIN, METHODS
from ursprache.paper.stages import Tables

HOLDS, DEPENDS, DIFFERS, NOT_RUN = VERDICTS = ("holds", "depends on the trees", "differs", "not run")
COLUMNS = ("claim", "source", "paper", "ours", "low", "high", "verdict")
RIVALS = ("geographic", "genetic")
"""The trees on which claims about the main model are tried again. The paper itself sets feature trees aside."""

RULE = (
    "A figure agrees if it lies from low to high. That is our 95% interval where the quantity has one. "
    "Otherwise it is our value ± 0.10 for a probability, ± 0.05 for a correlation, ± 0.02 for a share of "
    "today's languages, and ± 5%, but at least 1, for anything else.",
    "A figure about the main model holds if it agrees on combination trees, as in the paper. If it agrees only "
    "on geographic or genetic trees, it depends on the trees. Otherwise it differs.",
    "A conclusion names a word order, or sets a bound. It holds if it is true on combination, geographic and "
    "genetic trees alike, depends on the trees if it is true on some, and differs if it is true on none.",
    "A claim about one kind of trees, or about none, is judged once: it holds or it differs.",
)


def published() -> pd.DataFrame:
    """Return the paper's claims: ``topic``, ``claim``, ``source``, the ``paper``'s value, and our ``measure``.

    ``trees`` is the method on which a claim is judged, or ``main`` if the rivals count too. ``headline`` marks
    the paper's main findings.
    """
    with resources.files("ursprache.paper").joinpath("published.csv").open(encoding="utf-8") as file:
        claims = pd.read_csv(file, dtype=str, keep_default_na=False)
    values = pd.Series([_parsed(text) for text in claims["paper"]], dtype=object)
    return claims.assign(paper=values, headline=claims["headline"] == "yes")


def judge(tables: Tables) -> pd.DataFrame:
    """Return each claim with its ``topic``, ``COLUMNS``, and our values on the rival trees where they count."""
    measures, rows = {trees: measure(tables, trees) for trees in METHODS}, []
    for claim in published().to_dict("records"):
        methods = (MAIN, *RIVALS) if claim["trees"] == "main" else (claim["trees"],)
        estimates = [measures[trees].get(claim["measure"]) for trees in methods]
        available = [estimate for estimate in estimates if estimate is not None]
        row: dict[Any, Any] = claim | {"verdict": verdict(claim["paper"], available)}
        if available:
            row |= dict(zip(("ours", "low", "high"), available[0], strict=True))
            row |= {trees: estimate.value for trees, estimate in zip(RIVALS, available[1:], strict=False)}
        rows.append(row)
    return pd.DataFrame(rows, columns=["topic", "headline", *COLUMNS, *RIVALS])


def verdict(claimed: float | str, estimates: list[Estimate]) -> str:
    """Apply ``RULE`` to the estimates on the claim's own trees, and then on any rivals."""
    if not estimates:
        return NOT_RUN
    agreements = [_agrees(claimed, estimate) for estimate in estimates]
    is_conclusion = isinstance(claimed, str)
    if all(agreements) or (agreements[0] and not is_conclusion):
        return HOLDS
    return DEPENDS if any(agreements) else DIFFERS


def _agrees(claimed: float | str, estimate: Estimate) -> bool:
    if not isinstance(claimed, str):
        return estimate.low <= claimed <= estimate.high
    if isinstance(estimate.value, str):
        return claimed == estimate.value
    bound = float(claimed[1:])
    return estimate.value > bound if claimed.startswith(">") else estimate.value < bound


def _parsed(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text
