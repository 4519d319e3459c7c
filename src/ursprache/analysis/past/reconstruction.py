"""Named ancestors under the tendency model, one trait at a time."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ursprache.core.arrays import Floats
from ursprache.core.clades import Clade, latest_ancestors, locate_clades, tree_of_language
from ursprache.core.study import Study
from ursprache.core.trait import Trait
from ursprache.models.tendency.inference import FEWEST_DRAWS, fit_tendency
from ursprache.models.tendency.layout import lay_out
from ursprache.models.tendency.model import Parameters, Tendency

OWN_LIFETIME = 0.5
"""The millennia for which a language's own variation lasts, on average."""
ANCHOR_DISTANCE = 1.5
"""An attested language anchors an ancestor if at most so many millennia of the tree lie between them."""
_MEASURED_FORESTS = 10


class Anchor(NamedTuple):
    """An ancient language or proto-language in the data: its row, and the years between it and an ancestor."""

    language: int
    years: float


class Reconstruction(NamedTuple):
    """One trait.

    Attributes:
        probabilities: By ancestor and state.
        anchors: For each ancestor, the nearest attested language with a value, if one is near.
        parameters: Their posterior medians.
    """

    probabilities: Floats
    anchors: list[Anchor | None]
    parameters: Parameters
    converged: bool


class Reconstructor:
    """What all traits of a study share: the trees, the places and the ancestors. It can be sent to a worker.

    Attributes:
        ages: The mean age of each ancestor, in years if the trees are dated, and else in their own unit.
    """

    def __init__(self, study: Study, clades: Sequence[Clade], model: Tendency | None = None) -> None:
        nodes, languages = locate_clades(clades, study.trees), len(study.languages)
        self.model, self.layout = model or Tendency(), lay_out(study, nodes)
        self._tips = languages + np.arange(len(clades))
        millennia = np.mean([version.age[self._tips] for version in self.layout.versions], axis=0)
        self.ages = millennia * 1000 if study.trees.dated else millennia / self.layout.millennia

        # An isolate's ancestor may be the language itself. Its row is then given, and else -1.
        rows = np.array(
            [forest.language[row] for forest, row in zip(study.trees.forests, nodes, strict=True)]
        )
        self._itself = np.where((rows == rows[0]).all(axis=0), rows[0], -1)

        self._attested = np.flatnonzero(study.languages.years_ago > 0)
        trees = np.array([clade.tree for clade in clades])
        ancestor, attested = np.nonzero(trees[:, None] == tree_of_language(study)[self._attested])
        distances = []
        for forest, row in zip(study.trees.forests[:_MEASURED_FORESTS], nodes, strict=False):
            pairs = np.column_stack([row[ancestor], forest.tips_by_language[self._attested[attested]]])
            fork = latest_ancestors(forest.parent, pairs.ravel(), 2 * np.arange(len(pairs)) + 2)
            distances.append(forest.depth[pairs].sum(axis=1) - 2 * forest.depth[fork])
        self._distances = np.full((len(clades), len(self._attested)), np.inf)
        self._distances[ancestor, attested] = np.mean(distances, axis=0) * self.layout.millennia

    def __call__(self, trait: Trait, seed: int = 1, draws: int | None = None) -> Reconstruction:
        """Reconstruct a trait of the study's languages, with at least so many draws of its parameters.

        An ancestor close to an attested language is likely to share even its own variation, and so its state. It
        does so with the probability exp(−distance / OWN_LIFETIME), and else varies freely.
        """
        # The commonest state is asked about first. Ties go by the first language, and so not by the states' names.
        order = np.lexsort((trait.shares.argmax(axis=0), -trait.counts))
        fit = fit_tendency(
            self.model,
            self.layout,
            np.ascontiguousarray(trait.evidence[:, order]),
            self._tips,
            seed,
            draws or FEWEST_DRAWS,
            uses_several=trait.uses_several,
        )
        fit = fit._replace(probabilities=fit.probabilities[:, np.argsort(order)])
        anchors: list[Anchor | None] = []
        for probabilities, distances in zip(fit.probabilities, self._distances, strict=True):
            distances = np.where(trait.has_value[self._attested], distances, np.inf)
            if distances.min(initial=np.inf) > ANCHOR_DISTANCE:
                anchors.append(None)
                continue
            language = int(self._attested[distances.argmin()])
            anchors.append(Anchor(language, float(1000 * distances.min())))
            attested = probabilities * trait.evidence[language]
            probabilities += np.exp(-distances.min() / OWN_LIFETIME) * (
                attested / attested.sum() - probabilities
            )
        is_language = self._itself >= 0
        shown = fit.probabilities[is_language] * trait.evidence[self._itself[is_language]]
        fit.probabilities[is_language] = shown / shown.sum(axis=1, keepdims=True)
        parameters = Parameters(*np.median(fit.draws, axis=0).tolist())
        return Reconstruction(fit.probabilities, anchors, parameters, fit.converged)
