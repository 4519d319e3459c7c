"""The record in a ``posterior.nc`` of format 1, in which a model was a set of flags."""

from typing import Any


def migrate_record(record: dict[str, Any]) -> dict[str, Any]:
    """Return the record as format 2 has it. The arrays of both formats are the same."""
    model = record["model"]
    traits = [dict(zip(("id", "name", "states"), trait, strict=True)) for trait in record["traits"]]
    trees = dict(zip(("names", "distinct", "origins", "dated"), record["trees"], strict=True))
    return record | {
        "model": {"states": model["states"], "parts": [], "tree_weights": model["tree_weights"]},
        "parts": _parts(model, [len(trait["states"]) for trait in traits]),
        "study": record["study"] | {"languages": record["languages"], "traits": traits, "trees": trees},
    }


def _parts(model: dict[str, Any], sizes: list[int]) -> list[tuple[str, dict[str, Any]]]:
    kind, *arguments, effects = model["prior"]
    arguments = {"fixed": model["fixed"], "exponential": arguments[:1]}.get(kind, arguments)
    free = {"free_rates": max(map(max, model["index"])) + 1}
    rates = {
        "constraint": model["constraint"].rstrip("*"),
        "is_restricted": model["constraint"].endswith("*"),
        "index": model["index"],
        "rate_prior": [kind, arguments, effects],
        "matrices": len(model["groups"]) if model["sharing"] == "separate" else 1,
    }
    sharing = {"common": "Sharing", "separate": "SeparateRates", "hierarchical": "HierarchicalRates"}
    known = [[clade, list(map(model["states"].index, states))] for clade, states in model["known"]]
    parts = {
        "Rates": rates,
        "Jump": model["jump"] and free,
        sharing[model["sharing"]]: {"groups": model["groups"], "detailed": model["detailed"], **free},
        "Root": {"kind": model["root"], "shares": model["root_shares"]},
        "Observations": {"known": known},
        "Contact": bool(model["areas"]) and {"centres": model["areas"], "sizes": sizes},
        "HiddenClasses": model["classes"] > 1
        and {"classes": model["classes"], "median_switch": 0.3 / model["depth"]},
        "MarkovChain": {},
    }
    return [(name, part) for name, part in parts.items() if part is not False]
