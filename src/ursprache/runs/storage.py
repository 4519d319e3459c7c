"""A posterior as an ArviZ-style DataTree, from which it can be restored whole. docs/format.md describes it."""

import json
from collections.abc import Mapping
from dataclasses import asdict, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ursprache.core.errors import UrspracheError
from ursprache.core.forest import Forest, TreeSample
from ursprache.core.languages import Languages
from ursprache.core.study import Citation, Fate, Study
from ursprache.core.trait import Trait
from ursprache.core.version import __version__
from ursprache.models.model import Model
from ursprache.models.posterior import Evidence, Posterior
from ursprache.runs.netcdf import Groups, read_groups, write_groups
from ursprache.sampling.diagnostics import Diagnostics

if TYPE_CHECKING:
    import xarray as xr

FORMAT_VERSION = 1
_ATTRIBUTES = {
    "ursprache_format": FORMAT_VERSION,
    "inference_library": "ursprache",
    "inference_library_version": __version__,
}

# The stored name and the dimensions of each parameter, in the order of ``Values``.
_PARAMETERS = {
    "rates": ("family_rate", ("family", "source", "target")),
    "speeds": ("class_speed", ("hidden_class",)),
    "switch": ("class_switch", ("switch",)),
    "spread": ("family_spread", ("spread",)),
    "share": ("contact_share", ("trait",)),
    "field": ("contact_field", ("cell",)),
}
_DRAWS = ("chain", "draw")
_NODES = ("parent", "time", "rate", "language")


def _lay_out(posterior: Posterior, settings: Mapping[str, Any]) -> Groups:
    """Arrange the draws, the data, the trees and the settings."""
    model, study = posterior.model, posterior.study
    counts = {
        name: ((name,), np.arange(size)) for name, size in zip(_DRAWS, posterior.flat.shape, strict=False)
    }
    variables = {"rate": ((*_DRAWS, "source", "target"), posterior.rates)} | {
        name: ((*_DRAWS, *dimensions), values)
        for part, (name, dimensions) in _PARAMETERS.items()
        if (values := getattr(posterior.values, part)).size and (part != "rates" or model.sharing != "common")
    }
    names = {"source": model.states, "target": model.states}
    names |= {} if model.sharing == "common" else {"family": model.groups}
    labels = {name: ((name,), np.array(words, object)) for name, words in names.items()}
    statistics: dict[str, Any] = {name: (_DRAWS, values) for name, values in posterior.statistics.items()}
    if "diverging" in statistics:
        statistics["diverging"] = (_DRAWS, posterior.statistics["diverging"] > 0)
    # ArviZ takes a statistic of that name for a pointwise log-likelihood.
    statistics["total_log_likelihood"] = statistics.pop("log_likelihood")
    statistics["forest"] = ((*_DRAWS, "tree"), posterior.choices.astype(np.int16))

    forests = study.trees.forests
    nodes = {
        name: (("node",), np.concatenate([getattr(forest, name) for forest in forests])) for name in _NODES
    }
    record = json.dumps(_describe(posterior) | {"settings": dict(settings)}).encode()
    return {
        "posterior": {**counts, **labels, **variables},
        "sample_stats": {**counts, **statistics},
        "observed_data": {
            f"allowed_{k}": (("language", f"state_{k}"), t.allowed) for k, t in enumerate(study.traits)
        },
        "trees": {**nodes, "size": (("forest",), np.array([len(forest) for forest in forests]))},
        "provenance": {"json": (("byte",), np.frombuffer(record, np.uint8))},
    }


def to_datatree(posterior: Posterior, settings: Mapping[str, Any]) -> "xr.DataTree":
    """Return what :func:`write_posterior` stores."""
    import xarray as xr

    groups = {name: xr.Dataset(variables) for name, variables in _lay_out(posterior, settings).items()}
    return xr.DataTree.from_dict({"/": xr.Dataset(attrs=_ATTRIBUTES), **groups})


def _describe(posterior: Posterior) -> dict[str, Any]:
    study, trees = posterior.study, posterior.study.trees
    columns = {field.name: getattr(study.languages, field.name) for field in fields(Languages)}
    plain = ("present", "source", "notes", "fates", "citations", "hashes")
    return {
        "model": posterior.model.to_json(),
        "diagnostics": asdict(posterior.diagnostics),
        "evidence": posterior.evidence,
        "languages": {name: c.tolist() if isinstance(c, np.ndarray) else c for name, c in columns.items()},
        "traits": [[trait.id, trait.name, trait.states] for trait in study.traits],
        "trees": [trees.names, list(map(int, trees.distinct)), trees.origins, bool(trees.dated)],
        "study": {name: getattr(study, name) for name in plain},
    }


def write_posterior(posterior: Posterior, settings: Mapping[str, Any], path: Path) -> None:
    """Write a netCDF file."""
    write_groups(path, _ATTRIBUTES, _lay_out(posterior, settings))


def read_posterior(path: Path) -> tuple[Posterior, dict[str, Any]]:
    """Return the posterior and the settings that a file holds."""
    try:
        attributes, stored = read_groups(path)
        version = attributes["ursprache_format"]
    except (OSError, ValueError, KeyError):
        raise UrspracheError(f"{path} is not a stored result of Ursprache, or it is damaged.") from None
    if version > FORMAT_VERSION:
        raise UrspracheError(
            f"{path} was written by a later Ursprache, in format {version}. Upgrade to open it."
        )

    record = json.loads(stored["provenance"]["json"].tobytes())
    draws, statistics = stored["posterior"], stored["sample_stats"]
    names = [name for name, _ in _PARAMETERS.values() if name in draws]
    parts = [draws[name] for name in (names if "family_rate" in names else ["rate", *names])]
    flat = np.concatenate(
        [part.reshape(*part.shape[:2], -1) for part in parts], axis=2, dtype=parts[-1].dtype
    )
    columns = {
        name.removeprefix("total_"): values for name, values in statistics.items() if name not in _DRAWS
    }
    posterior = Posterior(
        Model.from_json(record["model"]),
        _restore_study(stored, record),
        flat,
        columns.pop("forest").astype(np.int32),
        {name: values.astype(float) for name, values in columns.items()},
        Diagnostics(**record["diagnostics"]),
        record["evidence"] and Evidence(*record["evidence"]),
    )
    return posterior, record["settings"]


def _restore_study(stored: dict[str, dict[str, np.ndarray]], record: dict[str, Any]) -> Study:
    numbers = ("latitude", "longitude", "years_ago")
    columns: dict[str, Any] = {
        k: np.array(v, float) if k in numbers else _tuples(v) for k, v in record["languages"].items()
    }
    traits = tuple(
        Trait(key, name, tuple(states), stored["observed_data"][f"allowed_{k}"].astype(bool))
        for k, (key, name, states) in enumerate(record["traits"])
    )
    stops = np.cumsum(stored["trees"]["size"])[:-1]
    nodes = (np.split(stored["trees"][name], stops) for name in _NODES)
    trees = TreeSample(tuple(Forest(*parts) for parts in zip(*nodes, strict=True)), *_tuples(record["trees"]))
    plain = record["study"] | {
        "present": {name: tuple(shares) for name, shares in record["study"]["present"].items()},
        "notes": tuple(record["study"]["notes"]),
        "fates": tuple(Fate(*fate) for fate in record["study"]["fates"]),
        "citations": tuple(Citation(*citation) for citation in record["study"]["citations"]),
    }
    return Study(Languages(**columns), traits, trees, **plain)


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value
