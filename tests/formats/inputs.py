"""Writing small inputs, and describing what was read from them as plain values."""

from pathlib import Path

import pytest

from ursprache.core.data_options import DataOptions
from ursprache.core.errors import UrspracheError
from ursprache.formats.loading import load_dataset
from ursprache.study.prepare import prepare

TREE = "((A:1,B:1):1,(C:1.5,D:1.5):0.5);"
STATES = {"A": "x", "B": "y", "C": "x", "D": "y"}


def write(name, content):
    """Write a file in the test's own folder, and return its name."""
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def study(data=STATES, seed=1, **options):
    return prepare(DataOptions(data=data, **options), seed)


def on_tree(tree, data=STATES, name="tree.nwk", **options):
    """Prepare the data on one tree file, in millennia unless the options say otherwise."""
    return study(data, trees=write(name, tree), **{"unit": "millennia", **options})


def table(content, name="table.csv", **options):
    return load_dataset(DataOptions(data=write(name, content), **options))


def refused(pattern):
    return pytest.raises(UrspracheError, match=pattern)


def cells(languages, trait):
    """Each language's value, as a table spells it."""
    spelled = ("|".join(s for s, on in zip(trait.states, row, strict=True) if on) for row in trait.allowed)
    rows = zip(languages.label, spelled, trait.has_value, strict=True)
    return {label: text if has_value else "?" for label, text, has_value in rows}


def values(dataset, trait=None):
    return cells(dataset.languages, dataset.trait(trait))


def used(study):
    return cells(study.languages, study.traits[0])


def depths(study, number=0):
    """The time from the root to the ancestor of each set of tips, which settles a tree and its lengths."""
    forest = study.trees.forests[number]
    below = [[study.languages.label[row]] if row >= 0 else [] for row in forest.language]
    found = {}
    for node, (above, depth) in enumerate(zip(forest.parent, forest.depth.tolist(), strict=True)):
        found.setdefault(" ".join(sorted(below[node])), round(depth, 9))
        if above >= 0:
            below[above] += below[node]
    return found


def fates(study, kind="row"):
    return {fate.language: fate for fate in study.fates if fate.kind == kind}


def notes(study):
    return "\n".join(study.notes)
