"""From the user's options and data to a model."""

import pkgutil
from dataclasses import replace
from importlib import import_module

from ursprache.core.errors import choose
from ursprache.core.options import ModelOptions
from ursprache.core.study import Study
from ursprache.models import parts
from ursprache.models.model import Model, Part
from ursprache.models.traits import modelled_trait


def kinds_of_part() -> dict[str, type[Part]]:
    """Return every kind of part by its name, those in the folder ``parts`` among them."""
    for module in pkgutil.iter_modules(parts.__path__):
        import_module(f"{parts.__name__}.{module.name}")
    return Part.kinds


def build_model(options: ModelOptions, study: Study) -> Model:
    """Ask each kind of part, in the order of their stages, whether it belongs in the model."""
    model = Model(
        modelled_trait(study).states, (), choose(options.tree_weights, ("equal", "posterior"), "tree weights")
    )
    choosers = [kind for kind in kinds_of_part().values() if "choose" in vars(kind)]
    for kind in sorted(choosers, key=lambda kind: kind.stage):
        if part := kind.choose(options, study, model):
            model = replace(model, parts=(*model.parts, part))
    return model
