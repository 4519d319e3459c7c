"""Small studies, posteriors that need no sampling, and slow twins of what is computed from them."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.linalg import expm

import ursprache
from ursprache.analysis.simulation import Simulator
from ursprache.models.areas import blend
from ursprache.models.groups import OTHERS
from ursprache.models.parts.contact import Contact
from ursprache.models.parts.root import Root
from ursprache.models.parts.sharing import Sharing
from ursprache.models.posterior import Posterior
from ursprache.sampling.diagnostics import Diagnostics

# One tree over two families, with a polytomy, a branch of no length and a node of one child.
TREE = "(((A:1,B:1,C:1):0.7,(D:0.4):1.3):0.8,((E:1.5,F:1.5):0,G:1.5):1);"
OTHER_TREE = "(((A:0.2,D:0.2):1.5,(B:0.3,C:0.3):1.4):0.8,((E:0.1,G:0.1):2,F:2.1):0.4);"
TABLE = {
    "language": list("ABCDEFG"),
    "family": ["North"] * 4 + ["South"] * 3,
    "latitude": [50, 51, 52, 53, 0, 1, 2],
    "longitude": [0, 5, 10, 15, 20, 25, 30],
    "three": ["x", "y", "x|z", "?", "z", "z", "y"],
    "two": ["x", "y", "x", "x", "y", "?", "y"],
}


def rate_table(rates, states="xyz"):
    states = list(states)[: len(rates)]
    return pd.DataFrame(rates, states, states)


def on_trees(trees=TREE, data=TABLE, **options):
    """Return the options of a fit on the given Newick text."""
    Path("trees.nwk").write_text(trees, encoding="utf-8")
    return {"data": data, "trees": "trees.nwk", "unit": "millennia", "workers": 1} | options


def planned(**options):
    plan = ursprache.fit(dry_run=True, **on_trees(**options))
    return Simulator(plan.model, plan.study)


def at_values(simulator, values, choices=((0,),)):
    """Return a result whose every draw is ``values``, one on each of the ``choices`` of trees."""
    flat, choices = np.tile(values, (1, len(choices), 1)), np.array([choices])
    statistics, judged = {"log_likelihood": np.zeros(flat.shape[:2])}, Diagnostics([], [], [], [], 0, 1)
    return ursprache.Result(
        Posterior(simulator.model, simulator.study, flat, choices, statistics, judged), {}
    )


def many_families(families, size, states, length=0.5):
    """Return Newick text of equal stars, and a table in which the languages take ``states`` in turn."""
    names = [[f"L{family}x{k}" for k in range(size)] for family in range(families)]
    text = "\n".join("(" + ",".join(f"{name}:{length}" for name in star) + ");" for star in names)
    table = {
        "language": [name for star in names for name in star],
        "family": [f"F{family}" for family in range(families) for _ in range(size)],
        "trait": np.resize(states, families * size),
    }
    return {"trees": text, "data": table}


class Naive:
    """A model at one set of values on one small forest, by sums over the states of all its nodes."""

    def __init__(self, simulator, values, forest):
        self.model, self.study, self.values, self.forest = (
            simulator.model,
            simulator.study,
            simulator.named(values),
            forest,
        )
        self.speeds, self.sharing = self.values.get("class_speed", [1.0]), self.model[Sharing]
        self.size, self.classes = len(self.model.states), len(self.speeds)
        self.families = [set() for _ in range(len(forest))]
        for node, row in enumerate(forest.language):
            self.families[node] |= {self.study.languages.family[row]} if row >= 0 else set()
            if forest.parent[node] >= 0:
                self.families[forest.parent[node]] |= self.families[node]

    def family(self, node):
        """The family of all languages under a node, if they have one."""
        return min(self.families[node]) if len(self.families[node]) == 1 else OTHERS

    def generator(self, family):
        rates = self.sharing.matrices(self.values)[
            self.sharing.groups.index(family) if family in self.sharing.groups else 0
        ]
        result = np.zeros((self.classes, self.size) * 2)
        for first, second in np.ndindex(self.classes, self.classes):
            if first == second:
                result[first, :, second] = rates * self.speeds[first]
            else:
                result[first, :, second] = (
                    np.eye(self.size) * self.values["class_switch"][0] / (self.classes - 1)
                )
        result = result.reshape(self.classes * self.size, -1)
        return result - np.diag(result.sum(axis=1))

    def root(self, node):
        if self.model[Root].kind == "learned":
            return np.tile(self.values["root_share"], self.classes) / self.classes
        if self.model[Root].kind != "stationary":
            return np.tile(self.model[Root].shares, self.classes) / self.classes
        return expm(1e4 * self.generator(self.family(node) if self.sharing.kind == "separate" else OTHERS))[0]

    def shows(self, row):
        """The probability that a language shows each state, given each that it inherits."""
        result = np.eye(self.size)
        if self.model.part(Contact):
            areas, weights = blend(self.study.languages.points[[row]], self.model[Contact].centres)
            field = weights[0] @ self.values["contact_field"].reshape(-1, self.size)[areas[0]]
            result = (1 - self.values["contact_share"][0]) * result + self.values["contact_share"][0] * field
        return np.tile(result, (self.classes, 1))

    def joint(self, nodes, evidence):
        """The distribution of some nodes' states, given a vector of evidence on others."""
        forest, terms = self.forest, []
        for node, above in enumerate(forest.parent.tolist()):
            if above < 0:
                terms += [self.root(node), [node]]
            else:
                terms += [expm(self.generator(self.family(above)) * forest.length[node]), [above, node]]
        for node, vector in evidence.items():
            terms += [vector, [int(node)]]
        result = np.einsum(*terms, [int(node) for node in nodes], optimize="greedy")
        return result / result.sum()

    def data(self):
        allowed, forest = self.study.traits[0].allowed, self.forest
        return {tip: self.shows(forest.language[tip]) @ allowed[forest.language[tip]] for tip in forest.tips}

    def expected(self, evidence):
        """By family, the expected count of each change, with the time in each state on the diagonal."""
        forest, lanes, result = self.forest, self.size * self.classes, {}
        for node in np.flatnonzero((forest.parent >= 0) & (forest.length > 0)):
            family, length = self.family(forest.parent[node]), forest.length[node]
            generator, ends = self.generator(family), self.joint([forest.parent[node], node], evidence)
            weight = ends / np.maximum(expm(generator * length), 1e-300)
            # The corner of this exponential is the integral of P(s)ᵀ weight P(t − s)ᵀ (Van Loan 1978).
            block = np.block([[generator.T, weight], [0 * weight, generator.T]])
            integral = expm(block * length)[:lanes, lanes:]
            counts = (integral * generator).reshape((self.classes, self.size) * 2).sum(axis=(0, 2))
            np.fill_diagonal(
                counts, np.diag(integral).reshape(self.classes, -1).sum(axis=0) / forest.rate[node]
            )
            result[family] = result.get(family, 0) + counts
        return result


MODELS = {
    "common": {"trait": "three"},
    "ordered": {"trait": "three", "constraint": "ordered", "root": "uniform"},
    "irreversible": {"trait": "two", "zero": "y>x", "root": "x=0.9,y=0.1"},
    "separate": {"trait": "three", "sharing": "separate"},
    "hierarchical with contact": {"trait": "three", "sharing": "hierarchical", "contact": True},
    "hidden": {"trait": "two", "hidden": 2, "sharing": "hierarchical"},
}


def model_case(name):
    """Return a simulator and values from a prior under which a tree holds a few changes."""
    simulator = planned(prior="gamma:3,0.15", **MODELS[name])
    return simulator, simulator.prior_values(np.random.default_rng(3))


def assert_mean(draws, expected):
    """Allow 4.5 standard errors, and a few events' worth where there are hardly any."""
    draws = np.asarray(draws, float)
    allowed = 4.5 * draws.std(axis=0) / np.sqrt(len(draws)) + 6 / len(draws)
    assert (abs(draws.mean(axis=0) - expected) <= allowed).all(), (draws.mean(axis=0), expected)
