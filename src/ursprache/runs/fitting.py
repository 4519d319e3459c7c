"""Fitting a model to a study, as the options of a run say."""

from ursprache.core.errors import choose
from ursprache.core.options import RunOptions
from ursprache.core.study import Study
from ursprache.models.model import Model
from ursprache.models.paper_protocol import proposals_for, with_plain_rates
from ursprache.models.parts.rates import Rates
from ursprache.models.posterior import Posterior
from ursprache.models.problem import Problem
from ursprache.runs.workers import Workers
from ursprache.sampling.draws import Sampling
from ursprache.sampling.warmup import PILOTS


def sample(model: Model, study: Study, options: RunOptions, workers: Workers) -> Posterior:
    """Draw from the posterior, and estimate the evidence if that is wanted."""

    def sampling_of(model: Model) -> Sampling:
        weighs_trees = model.tree_weights == "posterior"
        return Sampling(
            Problem(model, study), workers, weighs_trees=weighs_trees, draws=options.draws, seed=options.seed
        )

    sampler, sampling = choose(options.sampler, ("nuts", "metropolis"), "sampler"), sampling_of(model)
    if sampling.problem.size == 0:
        draws = sampling.exactly()
    elif sampler == "nuts":
        draws = sampling.by_nuts()
    else:
        rates = model[Rates]
        starts = rates.draw_rates(PILOTS * rates.matrices, sampling.random).reshape(PILOTS, -1)
        draws = sampling_of(with_plain_rates(model)).by_metropolis(proposals_for(rates), starts)
    evidence = (draws.evidence or sampling.evidence()) if options.evidence else None
    return Posterior(model, study, draws.values, draws.choices, draws.statistics, draws.diagnostics, evidence)
