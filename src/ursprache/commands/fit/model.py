"""The model that ``fit`` uses: the chain, and the choice of what reconstructs ancestors."""

from ursprache.commands.fit.options import FitCommand
from ursprache.core.clades import find_coded_clade
from ursprache.core.errors import UrspracheError
from ursprache.core.options import ModelOptions
from ursprache.core.parsing import flag
from ursprache.core.study import Study
from ursprache.models.choices import build_model
from ursprache.models.model import Model
from ursprache.models.parts.ancestors import Ancestors


def fit_model(options: FitCommand, study: Study) -> Model:
    """Take ancestors from the tendency model, unless the user has set something that only the chain can honour."""
    changed = options.only(ModelOptions).recorded()
    flags = tuple(flag(f"no_{name}" if value is False else name) for name, value in changed.items())
    if options.sampler == "metropolis":
        flags = ("--sampler",)
    kind = options.ancestors or ("chain" if flags else "tendency")
    if kind == "tendency" and options.known:
        raise UrspracheError(
            "The tendency model cannot honour --known. Leave out --ancestors tendency, or give the "
            "proto-language as a row of the data."
        )
    for name in options.subgroup:
        find_coded_clade(study, name)
    part = Ancestors(kind, options.seed, flags, options.subgroup, area=changed.get("area") is not False)
    return part.added_to(build_model(options, study))
