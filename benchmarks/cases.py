"""Traits on strictly branching trees, written as files that every program reads."""

import string
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ursprache.analysis.simulation import simulate_states
from ursprache.core.arrays import Ints
from ursprache.core.data_options import DataOptions
from ursprache.core.forest import Forest
from ursprache.formats.trees.writer import newick
from ursprache.study.prepare import prepare

SIGNS = string.digits + string.ascii_uppercase


class Case(NamedTuple):
    """The state of each tip, by tip and trait, and the alternative trees."""

    states: Ints
    trees: list[Forest]

    @property
    def size(self) -> int:
        """The number of states."""
        return int(self.states.max()) + 1

    def __str__(self) -> str:
        return f"{self.size} states, {len(self.states):,} tips, {len(self.trees):,} tree{'s' * (len(self.trees) > 1)}"

    def write(self, folder: Path) -> dict[str, Any]:
        """Write ``data.txt`` and ``trees.nex`` as BayesTraits wants them, and return our options for them."""
        numbers = [str(tip + 1) for tip in range(len(self.states))]
        values = ("\t".join(SIGNS[state] for state in row) for row in self.states)
        (folder / "data.txt").write_text(
            "".join(f"t{n}\t{v}\n" for n, v in zip(numbers, values, strict=True))
        )
        names = ",\n".join(f"{number} t{number}" for number in numbers)
        trees = "".join(f"tree t{k} = {newick(tree, numbers)[0]}\n" for k, tree in enumerate(self.trees))
        (folder / "trees.nex").write_text(f"#NEXUS\nbegin trees;\ntranslate\n{names};\n{trees}end;\n")
        files = {"data": folder / "data.txt", "trees": folder / "trees.nex"}
        return files | {"unit": "millennia", "num_trees": len(self.trees)}


def real(**options: Any) -> Case:
    """Take the languages that have exactly one state of each trait, on one published tree or sample."""
    study = prepare(DataOptions(**options), 1)
    is_plain = np.all([trait.allowed.sum(axis=1) == 1 for trait in study.traits], axis=0)
    columns = [
        np.unique(trait.allowed[is_plain].argmax(axis=1), return_inverse=True)[1] for trait in study.traits
    ]
    rows = np.append(np.where(is_plain, np.cumsum(is_plain) - 1, -1), -1)
    return Case(
        np.transpose(columns), [_branching(forest, rows[forest.language]) for forest in study.trees.forests]
    )


def simulated(size: int, tips: int, changes: float, trees: int = 1) -> Case:
    """Evolve a trait on a pure-birth tree, at about so many changes per millennium. Further trees vary its lengths."""
    random = np.random.default_rng([size, tips])
    parent, age, lineages = np.full(2 * tips - 1, -1, np.int32), np.zeros(2 * tips - 1), list(range(tips))
    for node in range(tips, 2 * tips - 1):
        age[node] = age[node - 1] + random.exponential(1 / len(lineages))
        for _ in range(2):
            parent[lineages.pop(random.integers(len(lineages)))] = node
        lineages.append(node)
    language = np.where(np.arange(len(age)) < tips, np.arange(len(age)), -1).astype(np.int32)
    tree = Forest(parent, np.where(parent < 0, 0, age[parent] - age), np.ones(len(age)), language)
    rates = random.lognormal(0, 0.5, size) * (1 - np.eye(size)) * changes / (size - 1)
    states = simulate_states(tree, rates, np.full(size, 1 / size), random)[:tips]
    others = [replace(tree, time=tree.time * random.lognormal(0, 0.2, len(age))) for _ in range(trees - 1)]
    return Case(np.unique(states, return_inverse=True)[1][:, None], [tree, *others])


def _branching(forest: Forest, language: Ints) -> Forest:
    """Keep the tips whose language is not -1, and the nodes at which their lines part."""
    below: list[list[tuple[int, float]]] = [[] for _ in forest.parent]
    parent, time, rows = [], [], []
    for node, (above, length) in enumerate(zip(forest.parent.tolist(), forest.length.tolist(), strict=True)):
        lines = below[node]
        if language[node] >= 0 or len(lines) > 1:
            for child, distance in lines:
                parent[child], time[child] = len(parent), max(distance, 1e-3)
            lines = [(len(parent), 0.0)]
            parent.append(-1)
            time.append(0.0)
            rows.append(language[node])
        below[above] += [(child, distance + length) for child, distance in lines]
    return Forest(np.array(parent, np.int32), np.array(time), np.ones(len(time)), np.array(rows, np.int32))
