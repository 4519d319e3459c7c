"""Why do some of the 2014 paper's claims come out otherwise, and does its own sampler agree with NUTS?

``python -m validation.replication`` fits the main model on WALS 2011 again, changing one thing at a time that
the paper leaves open or that cannot be had as it was. It explains differences, and sets no default.

``python -m validation.replication metropolis`` runs the paper's protocol of 10.5 million steps. The verdict
asks that each rate's mean lies within 4 standard errors of that of NUTS on the same trees.
"""

import sys
import time
from dataclasses import replace

import numpy as np
import pandas as pd

from ursprache.analysis.census import information_criterion
from ursprache.analysis.deep_time import common_ancestor
from ursprache.analysis.findings import Findings
from ursprache.analysis.stability import stability_sweep
from ursprache.core.forest import path_sums
from ursprache.core.options import RunOptions
from ursprache.models.choices import build_model
from ursprache.models.parts.rates import Rates
from ursprache.paper.recipe import MAIN, MODEL, Sample
from ursprache.paper.references import with_ancient_languages
from ursprache.runs.fitting import sample
from ursprache.runs.workers import Workers

TREES = 20
NESTED = dict.fromkeys(("Dogon", "Ijoid", "Kru"), ("Atlantic-Congo",))
NESTED |= dict.fromkeys(("Heibanic", "Katla-Tima", "Narrow Talodi", "Rashad"), ("Kordofanian",))


def fit(study, run=None, **model):
    return Findings(
        sample(build_model(replace(MODEL, **model), study), study, run or RunOptions(), Workers()), {}
    )


def reclassified(base, lineage_of):
    """Give each language the lineage that follows from Glottolog's and from its WALS subfamily and genus."""
    dataset, languages = base.selection.dataset, base.selection.languages
    groups = dict(zip(dataset.languages.label, dataset.groups, strict=True))
    lineages = tuple(
        lineage_of(lineage, tuple(filter(None, groups[label])))
        for label, lineage in zip(languages.label, languages.lineage, strict=True)
    )
    return replace(base, selection=replace(base.selection, languages=replace(languages, lineage=lineages)))


def with_short_tips(study, share):
    """Cut each language's own branch to a share of its length, and stretch each tree to its old age."""
    forests = []
    for forest in study.trees.forests:
        cut = replace(forest, time=forest.time * np.where(forest.language >= 0, share, 1))
        forests.append(replace(cut, time=cut.time * (forest.heights / cut.heights)[forest.tree_of_node]))
    return replace(study, trees=replace(study.trees, forests=tuple(forests)))


def variants():
    base = Sample.read("wals-2011", TREES)
    study = base.on_trees(MAIN, 1)
    nested = reclassified(base, lambda lineage, _: (*NESTED.get(lineage[0] if lineage else "", ()), *lineage))
    yield "as in the study", study, {}
    yield "another seed", base.on_trees(MAIN, 2), {}
    yield (
        "no rate variation",
        replace(base, options=replace(base.options, rate_spread=0)).on_trees(MAIN, 1),
        {},
    )
    yield "Niger-Congo nested", nested.on_trees(MAIN, 1), {}
    yield "classified by WALS", reclassified(base, lambda _, groups: groups).on_trees(MAIN, 1), {}
    yield "own branches at a tenth", with_short_tips(study, 0.1), {}
    yield "dated trees", base.on_trees("dated", 1), {}
    yield "Austronesian root VSO", study, {"known": "Austronesian=VSO"}
    yield "prior mean / 5", study, {"prior": "exponential:0.0066667"}
    yield "prior mean × 5", study, {"prior": "exponential:0.16667"}


def describe(found):
    roots = stability_sweep(found, [10_000]).sort_values("probability").groupby("family").last()
    forests = found.study.trees.forests
    own = np.mean([f.time[f.tips].sum() / path_sums(f.parent, f.time)[f.tips].sum() for f in forests])
    return {
        "own branch / depth": own,
        "log-likelihood": information_criterion(found)["log_likelihood"],
        "P(SOV most stable)": found.lifetimes["most_stable"][0],
        "P(SOV>SVO above SOV>VSO)": found.preference(("SOV", "SVO"), ("SOV", "VSO"))["probability"],
        "P(VSO>SVO above VSO>SOV)": found.preference(("VSO", "SVO"), ("VSO", "SOV"))["probability"],
        "lifetime of VSO": found.lifetimes["median"][2],
        "lifetime of VOS": found.lifetimes["median"][3],
        "stationary SOV": found.long_run["mean"][0],
        **{family: f"{state} {share:.2f}" for family, _, state, share in roots.itertuples()},
        "P(ancestor SOV) at 50,000": common_ancestor(found, [50_000])["probability"][0],
        "P(SOV) with Hittite and Tocharian": with_ancient_languages(found, 1)["SOV"][1],
        "converged": found.converged,
    }


def explain():
    columns = {}
    for name, study, model in variants():
        columns[name] = describe(fit(study, **model))
        if "prior" in model or len(columns) == 1:
            separate = fit(study, sharing="separate", **model)
            columns[name]["log-likelihood, separate rates"] = information_criterion(separate)[
                "log_likelihood"
            ]
    print(pd.DataFrame(columns).to_string(float_format="{:.2f}".format, na_rep=""))
    return True


def compare_samplers():
    study, means, variances = Sample.read("wals-2011", 100).on_trees(MAIN, 1), [], []
    for sampler in ("nuts", "metropolis"):
        start = time.process_time()
        found = fit(study, RunOptions(sampler=sampler))
        seconds, judged = time.process_time() - start, found.posterior.diagnostics
        rates = found.posterior.rates[..., found.model[Rates].index >= 0]
        means.append(rates.mean(axis=(0, 1)))
        variances.append(rates.var(axis=1, ddof=1).mean(axis=0) / judged.ess)
        print(
            f"{sampler}: {seconds:.0f} CPU seconds, {judged.transitions:,} draws, least ESS {min(judged.ess):.0f}"
        )
        print(pd.Series(describe(found)).to_string(), *judged.failures, sep="\n")
    gap = abs(means[0] - means[1]) / np.sqrt(variances[0] + variances[1])
    print(f"The largest gap between the mean rates is {gap.max():.1f} standard errors.")
    return gap.max() < 4


if __name__ == "__main__":
    sys.exit(0 if (compare_samplers if sys.argv[1:] == ["metropolis"] else explain)() else 1)
