"""A correlation as text and tables for the terminal."""

from rich.text import Text

from ursprache.analysis.findings import Findings
from ursprache.analysis.pairs.dependence import Dependence
from ursprache.commands.correlate import words
from ursprache.commands.fit.terminal import MOST_ROWS, Blocks, describe_input, describe_trust, table


def describe_correlation(found: Dependence[Findings]) -> Blocks:
    """Give the cautions, the input, the dependent model, the families and, last, the verdict."""
    if found.cautions:
        yield Text("\n".join(found.cautions), "bold red")
    yield from describe_input(found.study, found.dependent.model)
    yield from (table(*rows) for rows in words.rate_rows(found))
    yield Text("\n".join(words.rate_legend(found)))
    yield table(*words.equilibrium_rows(found))
    yield Text("\n".join([words.odds_sentence(found), *words.order_sentences(found)]))
    if len(found.families) > 1:
        yield table(*words.family_rows(found, MOST_ROWS))
        yield Text(words.FAMILY_LEGEND)
    checks = (
        Text.assemble(f"{name.capitalize()} model. ", describe_trust(run))
        for name, run in found.models.items()
    )
    yield Text("\n").join([*checks, Text(words.evidence_sentence(found))])
    yield Text.assemble((found.verdict.headline, "bold"), "\n", "\n".join(found.verdict.reasons))
