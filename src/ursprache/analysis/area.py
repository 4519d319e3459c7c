"""What the areal field says: how much it matters, what each area favours, and which changes it explains.

Without the field a change leads to state ``j`` in proportion to its weight ``w[j]``, and in an area with the
leaning ``η`` in proportion to ``w[j] m[j]``, where ``m = exp(η) / Σ w exp(η)`` is the factor of its rate.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ursprache.analysis.fitted import FittedModel
from ursprache.analysis.intervals import interval, pooled
from ursprache.analysis.messages import thinned
from ursprache.analysis.past.histories import History, draw_histories
from ursprache.analysis.simulation import ForestPicker
from ursprache.core.arrays import Floats, Ints
from ursprache.core.forest import Forest
from ursprache.core.study import Study
from ursprache.models.branches import lower_ends
from ursprache.models.parts.area import Area
from ursprache.models.parts.steering import Steering
from ursprache.models.workspace import name_values

LEAST_SHARE = 0.05
"""Area is found only if the 95% interval of its share lies above this."""
LEAST_PROBABLE = 0.1
"""A change is listed if the area explains it with at least this probability."""
_DRAWS, _HISTORIES = 500, 300
_EXAMPLES = 3
_NEIGHBOURS, _NEAR = 5, 1000 / 6371
"""So many neighbours count, within a thousand kilometres."""


class ArealChanges(NamedTuple):
    """The changes whose target the area chose, and that languages with a value still show.

    Attributes:
        branches: A row for each ``family``, ``branch`` and ``target``, with the likeliest ``source``. It has the
            ``probability`` of that change, and the probability that it happened and was ``areal``. ``factor`` is
            how many times as fast the area made it, ``languages`` how many keep it, and ``age`` is in years.
            States are numbers.
        languages: By language, the probability that its state is ``areal``, and that it is areal and ``inherited``.
    """

    branches: pd.DataFrame
    languages: Floats


def factors(leanings: Floats, weights: Floats) -> Floats:
    """Return ``m`` for leanings whose last axis is the states."""
    odds = np.exp(leanings - leanings.max(axis=-1, keepdims=True))
    return np.asarray(odds / (odds @ weights)[..., None])


def _factor_draws(result: FittedModel) -> Floats:
    """Return today's ``m`` by draw, area and state."""
    field = pooled(result.posterior.values["area_field"])[thinned(result.posterior, _DRAWS)]
    return factors(field.astype(float), result.model[Steering].weights)


def _placed(result: FittedModel) -> tuple[Ints, Ints]:
    """Return the languages with a value and coordinates, and their areas."""
    points = result.study.languages.points
    rows = np.flatnonzero(result.trait.has_value & np.isfinite(points).all(axis=1))
    return rows, result.model[Area].area_of(points[rows])


def area_share(result: FittedModel) -> dict[str, float]:
    """The mean, low and high share of the variation in where changes lead that goes with area. Empty without one.

    It is the variance of ``w m`` between the languages' places, over the whole variance of the state changed to.
    """
    if not result.model.part(Area):
        return {}
    targets = _factor_draws(result) * result.model[Steering].weights
    sizes = np.bincount(_placed(result)[1], minlength=targets.shape[1])
    overall = np.average(targets, axis=1, weights=sizes)
    between = np.average((targets - overall[:, None]) ** 2, axis=1, weights=sizes).sum(axis=1)
    return interval(between / np.maximum(1 - (overall**2).sum(axis=1), 1e-12))


def area_gains(result: FittedModel) -> Floats:
    """Return, by area and state, how much larger a share of the changes leads there than in an average place."""
    return np.asarray((np.median(_factor_draws(result), axis=0) - 1) * result.model[Steering].weights)


def area_table(result: FittedModel) -> pd.DataFrame:
    """What each area ``favours``: the state that gains most, if any, the ``factor`` of its rates and the probability
    that this is above 1. An area has a centre, ``languages`` with a value, and some ``examples`` near its centre.
    """
    columns = [
        "latitude",
        "longitude",
        "languages",
        "examples",
        "favours",
        "factor",
        "low",
        "high",
        "probability",
    ]
    if not (area := result.model.part(Area)):
        return pd.DataFrame(columns=columns)
    (placed, area_of), languages, draws = _placed(result), result.study.languages, _factor_draws(result)
    rows = []
    for number, state in enumerate(area_gains(result).argmax(axis=1).tolist()):
        inside, (x, y, z), factor = placed[area_of == number], area.centres[number], draws[:, number, state]
        nearest = inside[np.argsort(-languages.points[inside] @ area.centres[number], kind="stable")]
        examples = ", ".join(languages.name[row] for row in nearest[:_EXAMPLES])
        centre = np.degrees([np.arcsin(z), np.arctan2(y, x)]).round(2)
        numbers = *interval(factor, "median").values(), (factor > 1).mean()
        favoured = (result.states[state], *numbers) if numbers[0] > 1 else ("", *[np.nan] * len(numbers))
        rows.append((*centre, len(inside), examples, *favoured))
    return pd.DataFrame(rows, columns=columns)


def unrelated_neighbours(result: FittedModel) -> Floats:
    """Return, by language, the share of its nearest languages of other families that have its state, or NaN."""
    from scipy.spatial import KDTree

    placed, languages, trait = _placed(result)[0], result.study.languages, result.trait
    family, votes = np.array(languages.family)[placed], trait.shares
    shares = np.full(len(languages), np.nan)
    for name in np.unique(family):
        rows, others = placed[family == name], placed[family != name]
        nearest = KDTree(languages.points[others]).query(
            languages.points[rows], _NEIGHBOURS, distance_upper_bound=_NEAR
        )[1]
        # A neighbour that is lacking has the number of the row of zeros.
        near = np.vstack([votes[others], 0 * votes[0]])[nearest].sum(axis=1)
        with np.errstate(invalid="ignore"):
            shares[rows] = (near * trait.allowed[rows]).sum(axis=1) / near.sum(axis=1)
    return shares


def areal_changes(result: FittedModel) -> ArealChanges:
    """Draw histories, and weigh each change by the probability that the area chose its target.

    Say that the area either dictates the target, or leaves it to the weights. It then has dictated it with the
    probability ``(1 − 1/m) / (1 − w)``, which is one less the inverse odds ratio, and can reach 1 for any state.
    """
    weights = result.model[Steering].weights
    study, has_value, area = result.study, result.trait.has_value, result.model[Area]
    histories, picker = draw_histories(result, _HISTORIES), ForestPicker(study.trees)
    areas, fades = result.posterior.problem.workspace().once(
        "areas of nodes", lambda: area.locate_nodes(study)
    )
    by_language, by_change, parameters = np.zeros((len(has_value), 2)), [], result.model.parameters(study)
    for forest, numbers in histories.by_forest():
        # A run of branches without a fork is steered as one, by its lower end.
        ends = lower_ends(forest.parent, np.append(has_value, False)[forest.language])
        steering = picker.nodes(histories.maps[numbers[0]].choice)[ends]
        for history in (histories.maps[number] for number in numbers):
            nodes, targets = history.changes[:, [0, 3]].T.astype(np.int64)
            field = name_values(history.values, parameters)["area_field"]
            leanings = fades[steering[nodes], None] * field[areas[steering[nodes]]]
            factor = factors(leanings, weights)[np.arange(len(nodes)), targets]
            areal, last = (
                np.clip((1 - 1 / factor) / (1 - weights[targets]), 0, 1),
                last_changes(forest, history),
            )
            rows = np.flatnonzero(has_value & (last >= 0))
            heirs = np.bincount(last[rows], minlength=len(nodes))
            is_inherited = ends[nodes[last[rows]]] != forest.tips_by_language[rows]
            by_language[rows, 0] += areal[last[rows]]
            by_language[rows, 1] += areal[last[rows]] * is_inherited
            by_change.append(np.column_stack([areal, factor, heirs]))
    events = histories.events.join(
        pd.DataFrame(np.vstack(by_change), columns=["areal", "factor", "languages"])
    )
    events = events.assign(source=events["source"].cat.codes, target=events["target"].cat.codes)
    table = _by_branch(events[events["languages"] > 0])
    return ArealChanges(table[no_changes(study).branches.columns], by_language / _HISTORIES)


def no_changes(study: Study) -> ArealChanges:
    """Return what holds where no area is found."""
    columns = ["family", "branch", "source", "target", "probability", "areal", "factor", "languages"]
    table = pd.DataFrame(columns=[*columns, "age"] if study.trees.dated else columns)
    return ArealChanges(table, np.zeros((len(study.languages), 2)))


def last_changes(forest: Forest, history: History) -> Ints:
    """Return, by language, the number of the latest change on its way from the root, or -1."""
    nodes, latest = history.changes[:, 0].astype(np.int64), np.full(len(forest), -1)
    from_last = np.argsort(-history.changes[:, 1], kind="stable")
    changed, first = np.unique(nodes[from_last], return_index=True)
    latest[changed] = from_last[first]
    # Each node points to its parent unless it has a change. Following the pointers twice as far each time ends soon.
    above = np.where((latest >= 0) | (forest.parent < 0), np.arange(len(forest)), forest.parent)
    while (above != above[above]).any():
        above = above[above]
    return np.asarray(latest[above[forest.tips_by_language]])


def _by_branch(events: pd.DataFrame) -> pd.DataFrame:
    """Summarise the changes. Several branches can be ``part of`` one clade, and a history then counts its best."""
    keys = ["family", "branch", "target"]
    events = events.sort_values("areal", ascending=False, kind="stable").drop_duplicates([*keys, "history"])
    groups = events.groupby(keys, observed=True)
    table = groups[[name for name in ("factor", "languages", "age") if name in events]].median()
    table = table.assign(probability=groups.size() / _HISTORIES, areal=groups["areal"].sum() / _HISTORIES)
    sources = events.groupby([*keys, "source"], observed=True).size().sort_values(kind="stable")
    table["source"] = sources.reset_index("source").groupby(level=keys, observed=True)["source"].last()
    table = (
        table[table["areal"] >= LEAST_PROBABLE].reset_index().astype(dict.fromkeys([*keys, "source"], object))
    )
    return table.sort_values("areal", ascending=False, kind="stable", ignore_index=True)
