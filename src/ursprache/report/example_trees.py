"""A few of a family's sampled trees, side by side."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from ursprache.core.errors import choose
from ursprache.core.forest import Forest, clade_sums, path_sums
from ursprache.core.study import Study
from ursprache.models.traits import modelled_trait
from ursprache.report.drawing import WIDE, Drawing, legend_height, state_legend, styled
from ursprache.report.palette import FAINT, MUTED, colour, marker
from ursprache.report.phrases import shorten

_MOST_NAMES = 200


@styled()
def example_trees(study: Study, family: str, count: int = 3) -> Drawing:
    """Draw the first versions of one tree. A branch's length is its time multiplied by its rate."""
    number = study.trees.names.index(choose(family, study.trees.names, "tree"))
    trees = [forest.tree(number) for forest in study.trees.forests[:count]]
    labels = [shorten(name, 24) for name in modelled_trait(study).states]
    below, width = 0.65 + legend_height(labels, WIDE), WIDE / len(trees)
    figure = Drawing(WIDE, below + 0.3 + 0.125 * min(len(trees[0].tips), _MOST_NAMES))
    for place, tree in enumerate(trees):
        axes = figure.inset(place * width + 0.1, below, WIDE - (place + 1) * width + 1.1, 0.1)
        _draw_tree(axes, tree, study)
    state_legend(figure, labels)
    return figure


def _draw_tree(axes: Axes, tree: Forest, study: Study) -> None:
    allowed, unit = modelled_trait(study).allowed, 1000 if study.trees.dated else 1
    across, down = path_sums(tree.parent, tree.length) * unit, _rows(tree)
    corners = [
        [(across[above], down[above]), (across[above], down[node]), (across[node], down[node])]
        for node, above in enumerate(tree.parent[:-1])
    ]
    axes.add_collection(LineCollection(corners, colors=MUTED, linewidths=0.7, clip_on=False))
    for node in tree.tips:
        states, place = np.flatnonzero(allowed[tree.language[node]]).tolist(), (across[node], down[node])
        shade = colour(states[0]) if len(states) == 1 else FAINT
        axes.plot(*place, marker=marker(states[0]), color=shade, ms=4.5, mew=0, clip_on=False)
        if len(tree.tips) <= _MOST_NAMES:
            name = shorten(study.languages.name[tree.language[node]], 18)
            axes.text(*place, f"  {name}", size=7, va="center")
    axes.set(xlim=(0, across.max() or 1), ylim=(len(tree.tips), 0), yticks=[])
    axes.set_xlabel("Years from the root" if study.trees.dated else "Branch length")
    axes.locator_params(axis="x", nbins=3)
    axes.spines["left"].set_visible(False)


def _rows(tree: Forest) -> np.ndarray:
    """Give each clade a run of rows, one for each tip and smaller clades first, and return the runs' middles."""
    sizes = clade_sums(tree.parent, 1.0 * (tree.language >= 0))
    offsets, taken = np.zeros(len(tree)), np.zeros(len(tree))
    for node in np.argsort(sizes[:-1], kind="stable"):
        offsets[node] = taken[tree.parent[node]]
        taken[tree.parent[node]] += sizes[node]
    return np.asarray(path_sums(tree.parent, offsets) + sizes / 2)
