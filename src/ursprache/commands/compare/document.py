"""Several fits side by side, for the terminal: a ranking, and the refits of a sensitivity check."""

from rich.text import Text

from ursprache.analysis.checks.comparison import Ranking
from ursprache.analysis.checks.sensitivity import Sensitivity
from ursprache.analysis.findings import Findings
from ursprache.commands.fit.terminal import Blocks, describe_fit, table
from ursprache.report.blocks import Document
from ursprache.report.numbers import probability


def describe_ranking(ranking: Ranking) -> Blocks:
    """Give the cautions, how the runs differ, both rankings and what they come to."""
    if ranking.cautions:
        yield Text("\n".join(ranking.cautions), "bold red")
    runs = ranking.table.reset_index()
    trait = next(iter(ranking.runs.values())).trait
    yield Text.assemble(
        (trait.name, "bold"), f"\n{len(runs)} runs on the same {len(ranking.scores):,} languages."
    )
    if runs["differs_in"].any():
        rows = ([row["run"], row["differs_in"] or "–"] for row in runs.to_dict("records"))
        yield table("How the runs differ", ["Run", "Model and trees"], rows, texts=2)
    rows = (
        [
            row["run"],
            f"{row['log_score']:.3f} ± {row['log_score_error']:.3f}",
            _behind(row["score_rank"], row["score_difference"], row["score_difference_error"], 4),
            f"{row['accuracy']:.1%}",
        ]
        for row in runs.to_dict("records")
    )
    yield table("Leaving out one language at a time", ["Run", "Mean log score", "Difference", "Right"], rows)
    weighed = runs.dropna(subset="evidence_rank").sort_values("evidence_rank", kind="stable")
    if len(weighed) > 1:
        rows = (
            [
                row["run"],
                f"{row['log_marginal_likelihood']:.2f} ± {row['log_marginal_likelihood_error']:.2f}",
                _behind(row["evidence_rank"], row["log_bayes_factor"], row["log_bayes_factor_error"], 2),
            ]
            for row in weighed.to_dict("records")
        )
        yield table("Evidence", ["Run", "Log marginal likelihood", "Log Bayes factor"], rows)
    yield Text("\n".join(ranking.conclusions))


def _behind(rank: int, difference: float, error: float, decimals: int) -> str:
    return "best" if rank == 1 else f"{difference:.{decimals}f} ± {error:.{decimals}f}"


def describe_reviewed(found: Findings, sensitivity: Sensitivity | None) -> Blocks:
    """Describe a fit and, if there were refits, how each conclusion fares in them."""
    yield from describe_fit(found)
    if sensitivity is None:
        return
    rows = []
    for row in sensitivity.table.to_dict("records"):
        weakest = f"{probability(row['lowest'])} with {row['weakest']}"
        weakest += f" ({row['rival']} leads)" if row["rival"] != row["answer"] else ""
        rows.append(
            [row["question"], f"{row['answer']} {probability(row['probability'])}", row["status"], weakest]
        )
    yield table("Sensitivity", ["Question", "Answer", "Status", "Lowest in a refit"], rows, texts=4)
    yield Text("\n".join(sensitivity.sentences))


def describe(result: Ranking) -> Document:
    return Document(lambda: describe_ranking(result))
