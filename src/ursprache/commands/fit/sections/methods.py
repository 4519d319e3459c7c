"""A fit's methods, in sentences for a paper."""

import numpy as np

from ursprache.analysis.findings import Findings
from ursprache.core.study import Citation, Study
from ursprache.core.version import __version__
from ursprache.core.words import counted, listing
from ursprache.formats.citations import cite
from ursprache.models.adaptive import TYPICAL_CHANGES
from ursprache.models.constraints import CONSTRAINTS
from ursprache.models.model import Model
from ursprache.report.credit import MODEL_PAPER, SAMPLER_PAPER, article
from ursprache.report.numbers import rate_unit

_JOINED = "by neighbour joining on {} distances with random noise (Maurits & Griffiths 2014)"
_TREE_METHODS = {
    "dated": "from the classification, with polytomies resolved at random under a preference for neighbours and "
    "with dates drawn from a branching model",
    "combination": _JOINED.format("combined"),
    "genetic": _JOINED.format("genealogical"),
    "geographic": _JOINED.format("geographic"),
    "feature": _JOINED.format("typological"),
}
_SOURCES = {
    "uriel": "URIEL+",
    "wals": "WALS",
    "wals-2011": "WALS 2011",
    "grambank": "Grambank",
}
_SHARING = {
    "common": "All families shared one set of rates.",
    "separate": "Each family had its own set of rates.",
    "hierarchical": "Each family's rates scattered lognormally around universal rates, by an estimated amount.",
}
_ROOTS = {
    "stationary": "the stationary distribution of the process",
    "uniform": "a uniform prior",
    "observed": "the present-day distribution of the states",
}
_AGES = cite(
    "bouckaert2022",
    "Bouckaert, R., Redding, D., Sheehan, O., Kyritsis, T., Gray, R., Jones, K. E. & Atkinson, Q. 2022. "
    "Global language diversification is linked to socio-ecology and threat status. SocArXiv. doi:10.31235/osf.io/f8tr6",
)
_LEAVING_OUT = article(
    "vehtari2017",
    "Vehtari, A., Gelman, A. & Gabry, J.",
    "Vehtari, Aki and Gelman, Andrew and Gabry, Jonah",
    "Practical Bayesian model evaluation using leave-one-out cross-validation and WAIC",
    "Statistics and Computing",
    "27: 1413–1432",
    "10.1007/s11222-016-9696-4",
)


def source_name(study: Study) -> str:
    """Name the data."""
    return _SOURCES.get(study.source, study.source)


def describe_sample(study: Study, used: int) -> str:
    """Count the languages with a value, and their families."""
    families = len(study.languages.by_family())
    has_isolates = (np.diff(study.trees.forests[0].roots, prepend=-1) == 1).any()
    plural = "families and isolates" if has_isolates else "families"
    return f"{counted(used, 'language')} in {counted(families, 'family', plural)}"


def is_generated(study: Study) -> bool:
    """Tell whether any family's trees were generated rather than supplied."""
    return not _TREE_METHODS.keys().isdisjoint(study.trees.origins)


def describe_trees(study: Study) -> str:
    """Say where the trees come from."""
    trees, sentences = study.trees, []
    origins = list(zip(trees.names, trees.distinct, trees.origins, strict=True))
    supplied = [
        f"{name} ({counted(count, 'tree')} from {origin})"
        for name, count, origin in origins
        if origin not in _TREE_METHODS
    ]
    if supplied:
        sentences.append(f"We used existing phylogenies of {listing(supplied, 12)}.")
    for method in sorted(set(trees.origins) & _TREE_METHODS.keys()):
        count = max(count for _, count, origin in origins if origin == method)
        sentences.append(
            f"For each {'other ' * bool(supplied)}family we generated {counted(count, 'tree')} "
            f"{_TREE_METHODS[method]}. Where no age was specified, a family's age was drawn from a prior based on "
            "Bouckaert et al. (2022)."
        )
    if not trees.dated:
        sentences.append("The trees were undated, so rates are per unit of branch length.")
    return " ".join(sentences)


def describe_model(found: Findings) -> str:
    """Say how the trait is taken to change, and under which priors."""
    model = found.model
    restricted = " and further rates tied or set to zero" * model.constraint.endswith("*")
    rates = (
        f"{CONSTRAINTS[model.constraint.rstrip('*')]}{restricted} ({counted(model.free_rates, 'free rate')})"
    )
    shares = ", ".join(
        f"{state} {share:.2f}" for state, share in zip(model.states, model.root_shares, strict=True)
    )
    sentences = [
        "Following Maurits & Griffiths (2014), we modelled change as a continuous-time Markov process along the "
        f"trees, with {'fixed rates' if model.prior.kind == 'fixed' else rates}.",
        _SHARING[model.sharing] * (len(found.study.languages.by_family()) > 1),
        "Reversible-jump moves averaged over which rates are zero." * model.jump,
        f"Lineages switched between {model.classes} hidden classes of speed." * (model.classes > 1),
        (
            "To allow for contact, a language showed either its inherited state or, with an estimated probability, "
            "one drawn from a smooth geographic field that all families share."
        )
        * model.contact,
        f"Root states were drawn from {_ROOTS.get(model.root, f'the prior {shares}')}.",
        *(
            f"The ancestor of {clade.name} was fixed as {' or '.join(states)}."
            for clade, states in model.known
        ),
        _describe_prior(model, rate_unit(found.study.trees.dated)),
    ]
    return " ".join(filter(None, sentences))


def _describe_prior(model: Model, unit: str) -> str:
    kind, first, second, _ = model.prior
    if kind == "adaptive":
        return (
            "The logarithms of the rates had a normal prior, with shared effects of the source and the target "
            "state, around a common level that was estimated and "
            f"centred a priori on {TYPICAL_CHANGES} changes between a root and a tip."
        )
    priors = {
        "exponential": f"an exponential prior with mean {first:g}",
        "gamma": f"a gamma prior with shape {first:g} and scale {second:g}",
        "lognormal": f"a lognormal prior with median {first:g} and σ = {second:g}",
        "uniform": f"a uniform prior from {first:g} to {second:g}",
    }
    return f"Each rate, {unit}, had {priors[kind]}." if kind in priors else ""


def describe_sampling(found: Findings) -> str:
    """Say how the posterior was sampled, and how well."""
    judged, program = found.posterior.diagnostics, f"Ursprache {__version__}"
    weights = {
        "equal": " Each tree had equal weight.",
        "posterior": " Trees were weighted by their posterior probability given the trait.",
    }[found.model.tree_weights] * (len(found.study.trees) > 1)
    if not judged.quantities:
        return f"We computed the results exactly with {program}, without sampling.{weights}"
    sampler = "the No-U-Turn sampler (Hoffman & Gelman 2014)" if _uses_nuts(found) else "Metropolis sampling"
    return (
        f"With {program} we took {judged.transitions:,} posterior draws by {sampler}.{weights} "
        f"The run {'met' if judged.converged else 'did not meet'} our criteria of convergence: the smallest "
        f"effective sample size was {int(min(judged.ess)):,} and the largest R-hat {max(judged.rhat):.3f}, with "
        f"{counted(judged.divergences, 'divergent transition')}. Intervals are central 95% credible intervals."
    )


def fit_methods(found: Findings) -> list[str]:
    """Return the paragraphs on the data, the model and the sampling."""
    study, sample = found.study, describe_sample(found.study, int(found.trait.has_value.sum()))
    return [
        f"We analysed the trait “{found.trait.name}” ({counted(len(found.states), 'state')}) for {sample}, with "
        f"data from {source_name(study)}. {describe_trees(study)}",
        describe_model(found),
        f"{describe_sampling(found)} We scored predictions by leave-one-out cross-validation (Vehtari et al. 2017).",
    ]


def study_citations(study: Study) -> list[Citation]:
    """Return the data and the trees that were used, and the source of the ages of generated trees."""
    return [*study.citations, *[_AGES] * is_generated(study)]


def fit_citations(found: Findings) -> list[Citation]:
    """Return the data and the trees that were used, and the works that the methods name."""
    return [*study_citations(found.study), MODEL_PAPER, *[SAMPLER_PAPER] * _uses_nuts(found), _LEAVING_OUT]


def _uses_nuts(found: Findings) -> bool:
    is_metropolis = str(found.settings.get("options", {}).get("sampler")).casefold() == "metropolis"
    return bool(found.posterior.diagnostics.quantities) and not is_metropolis
