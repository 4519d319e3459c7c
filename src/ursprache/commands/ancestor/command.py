"""Ancestors by name, from a stored run."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ursprache.analysis.findings import Findings
from ursprache.analysis.past.ancestor_evidence import is_known
from ursprache.commands.stored import Run, open_run
from ursprache.core.clades import find_clade
from ursprache.core.errors import UrspracheError


def ancestor(run: Run, *names: str | Sequence[str]) -> pd.DataFrame:
    """Reconstruct families, Glottolog clades, or the latest common ancestors of lists of languages.

    Returns a row for each ``ancestor`` and ``state``: its ``probability``, its ``prior`` probability, and its
    ``log_bayes_factor`` against the other states with that number's ``error``; the last three are missing if
    the run has the ancestor as ``known``. ``languages``, ``age`` and ``share_of_trees`` describe the clade.
    """
    if not names:
        raise UrspracheError(
            "Name an ancestor: a family, a Glottolog clade, or languages such as Irish,Welsh."
        )
    result = open_run(run)
    known = [is_known(result.posterior, find_clade(result.study, name)) for name in names]
    return pd.concat([_rows(result, *pair) for pair in zip(names, known, strict=True)], ignore_index=True)


def _rows(result: Findings, name: str | Sequence[str], known: bool) -> pd.DataFrame:
    found = result.ancestor(name)
    tests = pd.DataFrame() if known else result.ancestor_evidence(name)
    return pd.DataFrame(
        {
            "ancestor": found.name,
            "state": result.states,
            "probability": list(found.probabilities.values()),
            **{column: tests.get(column, np.nan) for column in ("prior", "log_bayes_factor", "error")},
            "known": known,
            "languages": found.languages,
            "age": found.age,
            "share_of_trees": found.share_of_trees,
        }
    )
