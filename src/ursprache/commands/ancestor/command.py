"""Ancestors by name, from a stored run."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ursprache.analysis.findings import Ancestor, Findings
from ursprache.analysis.past.ancestor_evidence import is_known
from ursprache.commands.ancestor.options import AncestorCommand
from ursprache.commands.interface import command
from ursprache.commands.load import open_fit
from ursprache.core.clades import find_clade
from ursprache.core.errors import UrspracheError


@command(AncestorCommand)
def ancestor(options: AncestorCommand) -> pd.DataFrame:
    """Returns a row for each ``ancestor`` and ``state``: its ``probability``, its ``prior`` probability, and its
    ``log_bayes_factor`` against the other states with that number's ``error``; the last three are missing if
    the run has the ancestor as ``known``. They test the ``chain_probability``, which is another number than the
    ``probability`` if the run's ``model`` for ancestors is the tendency model.
    ``languages``, ``age`` and ``share_of_trees`` describe the clade.
    """
    if not options.names:
        raise UrspracheError(
            "Name an ancestor: a family, a Glottolog clade, or languages such as Irish,Welsh."
        )
    result = open_fit(options.run)
    pairs = zip(options.names, result.ancestors(options.names), strict=True)
    return pd.concat([_rows(result, *pair) for pair in pairs], ignore_index=True)


def _rows(result: Findings, name: str | Sequence[str], reconstructed: Ancestor) -> pd.DataFrame:
    known = is_known(result.posterior, find_clade(result.study, name))
    tests = pd.DataFrame() if known else result.ancestor_evidence(name)
    return pd.DataFrame(
        {
            "ancestor": reconstructed.name,
            "state": result.states,
            "probability": list(reconstructed.probabilities.values()),
            **{column: tests.get(column, np.nan) for column in ("prior", "log_bayes_factor", "error")},
            "known": known,
            "languages": reconstructed.languages,
            "age": reconstructed.age,
            "share_of_trees": reconstructed.share_of_trees,
            "model": result.ancestor_model,
            "chain_probability": tests.get("probability", list(reconstructed.probabilities.values())),
        }
    )
