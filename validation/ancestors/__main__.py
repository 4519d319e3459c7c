"""Score models against real ancestors: reconstructed sounds, and Grambank's ancient and proto-languages, hidden.

The first model is judged. It passes if, on each dataset, its log score is above every other model's, and its answers
above 0.95 are right at least that often. Standard errors treat families as the independent units.
"""

import argparse
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from ursprache.runs.workers import open_workers
from validation.ancestors.models import MODELS
from validation.ancestors.tasks import CHOOSING, TASKS

BANDS = (0.0, 0.6, 0.7, 0.8, 0.9, 0.95, 1.0)
SURE = 0.95


def answers(dataset: str, forests: int, model: str, number: int) -> pd.DataFrame:
    """Return a row for each ancestor whose state of one trait is known."""
    task = TASKS[dataset](forests)
    probabilities, truth = MODELS[model](task, task.study.traits[number]), task.truth[number]
    best = probabilities.max(axis=1)
    is_best = probabilities > best[:, None] - 1e-12
    columns = {
        "family": task.families,
        "score": np.log(np.maximum(probabilities[np.arange(len(truth)), truth], 1e-6)),
        "claimed": best,
        "right": is_best[np.arange(len(truth)), truth] / is_best.sum(axis=1),
    }
    return pd.DataFrame(columns)[truth >= 0]


def with_error(values: pd.Series, families: pd.Series) -> str:
    """Give a mean, and its standard error with families as clusters."""
    residuals = (values - values.mean()).groupby(families).sum()
    count = len(residuals)
    error = np.sqrt(count / max(count - 1, 1) * (residuals**2).sum()) / max(len(values), 1)
    return f"{values.mean():.3f} ± {error:.3f}"


def scores(tables: dict[str, pd.DataFrame], rows: pd.Series) -> pd.DataFrame:
    """Compare the models on some of the answers."""
    judged, result = next(iter(tables.values()))[rows], {}
    for name, table in tables.items():
        table = table[rows]
        sure = table[table["claimed"] > SURE]
        result[name] = {
            "accuracy": with_error(table["right"], table["family"]),
            "log score": with_error(table["score"], table["family"]),
            "behind the first": with_error(judged["score"] - table["score"], table["family"]),
            f"above {SURE}": len(sure),
            "of those right": with_error(sure["right"], sure["family"]),
        }
    return pd.DataFrame(result).T


def calibration(table: pd.DataFrame) -> pd.DataFrame:
    """For each band of confidence, say how many answers there were, how sure, and how many right."""
    bands = table.groupby(pd.cut(table["claimed"], BANDS), observed=True)
    rows = [
        (
            band.left,
            band.right,
            len(part),
            part["claimed"].mean(),
            part["right"].mean(),
            with_error(part["right"], part["family"]),
        )
        for band, part in bands
    ]
    return pd.DataFrame(rows, columns=["low", "high", "answers", "claimed", "right", "with its error"]).round(
        3
    )


def main() -> int:
    """Print the scores, and return 1 if the first model fails."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=list(MODELS)[:4], help=f"any of {', '.join(MODELS)}")
    parser.add_argument("--data", nargs="+", choices=TASKS, default=list(TASKS))
    parser.add_argument("--forests", type=int, default=10)
    parser.add_argument("--every", type=int, default=1, help="take only every so-manyth trait")
    parser.add_argument("--workers", type=int)
    parser.add_argument("--record", type=Path, help="a CSV file for the first model's calibration")
    options, passes, records = parser.parse_args(), True, []
    for dataset in options.data:
        task = TASKS[dataset](options.forests)
        traits = [k for k, trait in enumerate(task.study.traits) if np.count_nonzero(trait.counts) > 1][
            :: options.every
        ]
        tables = {}
        with open_workers(options.workers) as workers:
            for model in options.models:
                parts = dict(workers.each(model, partial(answers, dataset, options.forests, model), traits))
                tables[model] = pd.concat([parts[k] for k in range(len(traits))], ignore_index=True)
        judged, *rivals = tables.values()
        is_choosing = judged["family"].isin(CHOOSING)
        for title, rows in {
            "choosing": is_choosing,
            "confirming": ~is_choosing,
            "all": is_choosing | True,
        }.items():
            print(
                f"\n{dataset}, {title}: {rows.sum():,} answers in {judged['family'][rows].nunique()} families"
            )
            print(scores(tables, rows).to_string())
        print(
            f"\n{dataset}: calibration of {options.models[0]}\n{calibration(judged).to_string(index=False)}",
            flush=True,
        )
        records.append(calibration(judged).iloc[:, :-1].assign(dataset=dataset).set_index("dataset"))
        passes &= all(judged["score"].mean() > rival["score"].mean() for rival in rivals)
        passes &= judged["right"][judged["claimed"] > SURE].mean() >= SURE
    if options.record:
        pd.concat(records).to_csv(options.record)
    print("\nPass" if passes else "\nFail")
    return int(not passes)


if __name__ == "__main__":
    sys.exit(main())
