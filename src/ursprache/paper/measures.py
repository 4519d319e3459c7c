"""Our value of each quantity that the paper makes a claim about, read from the study's tables."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from ursprache.formats.tables.cells import WORD_ORDERS
from ursprache.paper.recipe import MAIN, MILLENNIA
from ursprache.paper.stages import Tables, rows_of

_ORDERS = list(WORD_ORDERS)


class Estimate(NamedTuple):
    """Our value and, for a number, the range in which a published figure agrees with it."""

    value: float | str
    low: float = math.nan
    high: float = math.nan


Measures: TypeAlias = Iterator[tuple[str, Estimate]]


def measure(tables: Tables, trees: str) -> dict[str, Estimate]:
    """Return the measures on one kind of trees, by the names in ``published.csv``. Parts not run have none."""
    general = (_sample, _references, _selection, _recovery, _reliability)
    parts = [part(tables) for part in general]
    parts += [part(tables, trees) for part in (_dynamics, _separate, _ancestors, _deep_time)]
    return dict(pair for part in parts for pair in part)


def _near(value: float, margin: float, least: float = -math.inf, most: float = math.inf) -> Estimate:
    return Estimate(float(value), float(max(value - margin, least)), float(min(value + margin, most)))


def _probability(value: float) -> Estimate:
    return _near(value, 0.10, 0, 1)


def _correlation(value: float) -> Estimate:
    return _near(value, 0.05, -1, 1)


def _share(value: float) -> Estimate:
    return _near(value, 0.02, 0, 1)


def _number(value: float) -> Estimate:
    """Allow 5%, but at least 1, for a number that is no probability, share or correlation."""
    return _near(value, max(0.05 * abs(value), 1)) if math.isfinite(value) else Estimate(value)


def _count(truths: Any) -> Estimate:
    return Estimate(f"{int(np.sum(truths))} of {len(truths)}")


def _distribution(name: str, shares: Any) -> Measures:
    """Yield the likeliest order, and the probability of each."""
    yield name, Estimate(shares.idxmax())
    yield from ((f"{name} {state}", _probability(share)) for state, share in shares.items())


def _by_state(table: pd.DataFrame, *index: str) -> Any:
    """Put the states of a table of probabilities into columns."""
    return table.pivot(index=list(index), columns="state", values="probability")[_ORDERS].dropna()


def _modal(shares: Any) -> Estimate:
    """Return the order that is the likeliest in the most rows."""
    return Estimate(shares.idxmax(axis=1).mode()[0])


def _true_from(is_true: Any) -> Estimate:
    """Return the first label from which on all are true, or infinity."""
    lasting = is_true[::-1].cummin()[::-1]
    return _number(float(lasting.idxmax()) if lasting.any() else math.inf)


def _sample(tables: Tables) -> Measures:
    counts = tables["sample"].set_index("family")
    total = counts.to_numpy().sum()
    yield "languages", _number(total)
    yield "sample share SVO", _share(counts["SVO"].sum() / total)
    for name, count in [*counts.sum(axis=1).items(), *counts.sum().items()]:
        yield f"languages {name}", _number(count)
    for state, share in tables["present"].itertuples(index=False):
        yield f"world share {state}", _share(share)


def _references(tables: Tables) -> Measures:
    if "correlations" in tables:
        for family, rows in tables["correlations"].groupby("reference"):
            values = rows.set_index("method")["correlation"]
            for method, value in values.items():
                yield f"correlation {method} {family}", _correlation(value)
            yield f"logarithm gain {family}", Estimate(values["geographic"] - values["geographic, linear"])
    if "ancient" in tables:
        for row in tables["ancient"].to_dict("records"):
            yield f"{row['tips']} languages", _number(row["languages"])
            yield from _distribution(f"{row['tips']} root", pd.Series(row)[_ORDERS])


def _selection(tables: Tables) -> Measures:
    models = tables["models"].query("model != 'shuffled'")
    fits = models.pivot(index="trees", columns="model", values="log_likelihood")
    criteria = models.pivot(index="trees", columns="model", values="bic")
    for model in fits.columns:
        yield f"best trees {model}", Estimate(str(criteria[model].idxmin()))
        yield f"worst trees {model}", Estimate(str(criteria[model].idxmax()))
    yield "common has lower BIC", _count(criteria["common"] < criteria["separate"])
    yield "separate fits better", _count(fits["separate"] > fits["common"])
    for row in models.to_dict("records"):
        yield f"log-likelihood {row['trees']} {row['model']}", _number(row["log_likelihood"])
        yield f"BIC {row['trees']} {row['model']}", _number(row["bic"])


def _dynamics(tables: Tables, trees: str) -> Measures:
    lifetimes = rows_of(tables, "lifetimes", trees).set_index("state")
    yield from _distribution("most stable", lifetimes["most_stable"])
    for state, row in lifetimes.iterrows():
        yield f"exit rate {state}", Estimate(*row.filter(like="exit_rate") * MILLENNIA)
    for row in rows_of(tables, "rankings", trees).itertuples():
        yield f"{row.states} outlasts", Estimate(row.probability)
    for source, rows in rows_of(tables, "rates", trees).groupby("source"):
        yield f"successor {source}", Estimate(rows.set_index("target")["exit_share"].idxmax())
    for row in rows_of(tables, "directions", trees).itertuples():
        yield f"{row.change} above {row.rival}", _probability(row.probability)
        yield f"{row.change} over {row.rival}", Estimate(row.ratio, row.low, row.high)


def _separate(tables: Tables, trees: str) -> Measures:
    for family, shares in rows_of(tables, "most_stable", trees, "separate").set_index("family").iterrows():
        yield from _distribution(f"own most stable {family}", shares)
    sweep = _by_state(rows_of(tables, "prior_sweep", trees, "separate"), "family", "time")
    last = sweep.loc["Indo-European"].iloc[-1]
    yield "own Indo-European gap", _probability(abs(last["SOV"] - last["SVO"]))


def _ancestors(tables: Tables, trees: str) -> Measures:
    for (prior, family), shares in rows_of(tables, "roots", trees).set_index(["prior", "family"]).iterrows():
        yield from _distribution(f"{prior} root {family}", shares)
    sweep = _by_state(rows_of(tables, "prior_sweep", trees), "family", "time")
    by_family = {family: sweep.loc[family] for family in sweep.index.unique("family")}
    for family, shares in by_family.items():
        yield f"usual root {family}", _modal(shares)
        yield f"last root {family}", Estimate(shares.iloc[-1].idxmax())
    yield "usual roots SOV", _count([_modal(shares).value == "SOV" for shares in by_family.values()])
    yield "Austronesian turns VSO", _true_from(by_family["Austronesian"].idxmax(axis=1) == "VSO")
    lead = by_family["Nilo-Saharan"]["VSO"] - by_family["Nilo-Saharan"]["SOV"]
    yield "Nilo-Saharan largest lead", Estimate(lead.max())
    yield "Nilo-Saharan last gap", _probability(abs(lead.iloc[-1]))


def _deep_time(tables: Tables, trees: str) -> Measures:
    ancestor = _by_state(rows_of(tables, "common_ancestor", trees), "age")
    yield "young ancestor", _modal(ancestor.loc[:48_000])
    yield "old ancestor", _modal(ancestor.loc[48_000:])
    yield "ancestor turns SOV", _true_from(ancestor.idxmax(axis=1) == "SOV")
    yield "ancestor most SOV", _probability(ancestor["SOV"].max())
    given = _by_state(rows_of(tables, "roots_given_sov", trees), "family", "age")
    yield "given SOV, roots SOV", _count((given.idxmax(axis=1) == "SOV").groupby("family").all())
    yield "given SOV, Niger-Congo", _modal(given.loc["Niger-Congo"])

    crossing = rows_of(tables, "overtaking", trees).iloc[0]
    yield "overtaking", Estimate(*crossing[["mean_curves", "low", "high"]])
    long_run = rows_of(tables, "long_run", trees).set_index("state")
    yield "stationary mode", Estimate(long_run["mean"].idxmax())
    for state, row in long_run.iterrows():
        yield f"stationary {state}", Estimate(*row[["mean", "low", "high"]])
    later = rows_of(tables, "forecast", trees).query("time == 35000").set_index("state")["mean"]
    yield "change after 35,000", Estimate((later - long_run["mean"]).abs().max())


def _recovery(tables: Tables) -> Measures:
    success = tables["recovery"].groupby("exit_rate")["recovered"].mean()
    yield "recovery stable", Estimate(success[success.index <= 0.5].mean())
    yield "recovery unstable", _probability(success[success.index > 5].mean())
    yield "recovery least below 2.5", Estimate(success[success.index < 2.5].min())
    for rate, share in success.items():
        yield f"recovery {rate:g}", Estimate(share)


def _reliability(tables: Tables) -> Measures:
    before, after = (
        rows_of(tables, "lifetimes", model=model).set_index("state")["exit_rate_mean"]
        for model in ("common", "shuffled")
    )
    yield "shuffled same rank", _count(before.rank() == after.rank())
    yield "shuffled less stable", _count(after > before)
    fits = tables["models"].set_index(["trees", "model"])["log_likelihood"]
    yield "shuffled loss", Estimate(fits[MAIN, "common"] - fits[MAIN, "shuffled"])
    for model in ("common", "shuffled"):
        sweep = _by_state(rows_of(tables, "prior_sweep", model=model), "family", "time")
        yield f"{model} Sino-Tibetan", _modal(sweep.loc["Sino-Tibetan"])
        for state, share in sweep.loc["Niger-Congo"].loc[1000].items():
            yield f"{model} Niger-Congo {state}", _probability(share)
    for name, mean in tables["split_half"].mean().items():
        yield f"halves {name}", _correlation(mean)
