"""What a fit says of its covariates."""

from collections.abc import Iterator

from ursprache.analysis.effects import effects
from ursprache.analysis.fitted import FittedModel
from ursprache.core.numbers import percent, probability, significant, with_span
from ursprache.models.groups import family_sizes
from ursprache.models.parts.covariates import Covariates
from ursprache.models.parts.sharing import Sharing
from ursprache.report.blocks import Block, Section, Table
from ursprache.report.phrases import aside


def effect_findings(fit: FittedModel) -> list[str]:
    """Give each effect on speed, and those on states whose intervals leave out 1."""
    sentences, table = [], effects(fit.posterior)
    table["is_clear"] = (table["low"] > 1) | (table["high"] < 1)
    for (name, comparison, affects), group in table.groupby(
        ["covariate", "comparison", "affects"], sort=False
    ):
        subject, rows = f"{name} ({comparison})", group.to_dict("records")
        for row in rows:
            factor = with_span(row["median"], row["low"], row["high"])
            if affects == "speed":
                kind = "faster" if row["median"] > 1 else "slower"
                claim = (
                    f"Change is {kind} with"
                    if row["is_clear"]
                    else "The speed of change has no clear link with"
                )
                sentences.append(f"{claim} {subject}: the factor is {factor}.")
            elif row["is_clear"] and (row["median"] > 1 or len(rows) > 2):
                kind = "more" if row["median"] > 1 else "less"
                sentences.append(
                    f"Changes lead to {row['state']} {kind} often with {subject}: {factor} times the odds."
                )
        if affects == "state" and not group["is_clear"].any():
            sentences.append(f"No state is clearly favoured with {subject}.")
    if sentences and fit.model[Sharing].kind == "common" and len(family_sizes(fit.study)) > 1:
        sentences.append(
            "All families share their rates in this model, so any difference between families may pass for an "
            "effect. --sharing speeds allows for that."
        )
    return sentences


def effect_section(fit: FittedModel) -> Section:
    """Tabulate the effects, and say what ancestors' values rest on."""
    part = fit.model.part(Covariates)
    return Section("Covariates", list(_blocks(fit, part)) if part else [])


def _blocks(fit: FittedModel, part: Covariates) -> Iterator[Block]:
    table = effects(fit.posterior)
    yield Table(
        "Effects of the covariates",
        {
            "Covariate": table["covariate"],
            "Comparison": table["comparison"],
            "Multiplies": [f"odds of changing to {state}" if state else "speed" for state in table["state"]],
            "By (95% interval)": map(with_span, table["median"], table["low"], table["high"]),
            "P(above 1)": map(probability, table["probability"]),
        },
        text_columns=3,
        caption="Each effect is net of the others. Of twenty intervals, one may leave out 1 by chance. The rates "
        "elsewhere on this page are those of a language with average values, in the commonest categories.",
    )
    for term in dict.fromkeys((*part.of_speed, *part.of_states)):
        lifetime = f", and that part lasts about {significant(1000 * term.inheritance.lifetime)} years"
        yield aside(
            f"Of the variation in {term.label}, {percent(term.inheritance.inherited_share)} is shared with "
            f"relatives{lifetime if fit.study.trees.dated else ''}."
        )
    if not part.recent:
        yield aside(
            "Ancestors are taken to resemble their descendants that far. For something new, such as writing, "
            "--recent 1000 confines the effects to the last 1,000 years."
        )
