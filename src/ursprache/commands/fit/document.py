"""What a fit says."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ursprache.analysis.findings import Findings
from ursprache.commands.fit.sections.ancestors import ancestor_section
from ursprache.commands.fit.sections.area import area_blocks, area_finding
from ursprache.commands.fit.sections.checks import checks_section, robustness_section
from ursprache.commands.fit.sections.dynamics import contact_blocks, dynamics_section, family_blocks, figure
from ursprache.commands.fit.sections.effects import effect_findings, effect_section
from ursprache.commands.fit.sections.findings import findings, trust
from ursprache.core.words import counted
from ursprache.formats.citations import reference
from ursprache.report.blocks import Block, Document, Section, page_only
from ursprache.report.phrases import aside, state_key
from ursprache.report.sections import methods
from ursprache.report.sections.input import input_section, placed_rows

if TYPE_CHECKING:
    from ursprache.commands.fit.dry_run import DryRun
    from ursprache.commands.fit.result import Result


def describe(result: "Result") -> Document:
    """Give the findings, and the sections that the data and the model give cause for."""
    fit, sensitivity = result.labelled, result.sensitivity
    sections = [
        input_section(fit.study, fit.model),
        Section("Map", _map(fit)),
        dynamics_section(fit),
        effect_section(fit),
        Section("Families", [family_blocks(fit)]),
        Section("Area", [area_blocks(fit)]),
        Section("Contact", [contact_blocks(fit)]),
        ancestor_section(fit),
        checks_section(fit),
        *([robustness_section(sensitivity, result.trait.meanings)] if sensitivity else []),
        Section("Methods", [_methods(fit)]),
    ]
    sample = aside(f"{methods.describe_sample(fit)}, from {methods.source_name(fit.study)}")
    sentences = [*effect_findings(fit), *findings(fit, sensitivity, area_finding(fit))]
    return Document(fit.trait.name, sample, fit.cautions, sentences, trust(fit, sensitivity), sections)


def describe_dry_run(plan: "DryRun") -> Document:
    """Say what would happen to the input."""
    title = plan.title or " and ".join(trait.name for trait in plan.study.traits)
    section = input_section(plan.study.labelled(), plan.model, is_dry_run=True)
    return Document(title, trust="Nothing was sampled.", sections=[section])


def _map(fit: Findings) -> list[Block]:
    if len(placed_rows(fit.study.languages, fit.trait)):
        return [state_key(fit.states), figure("map", fit, legend=False)]
    advice = "For a map, add the columns latitude and longitude, or glottocode."
    return [aside(f"No language has coordinates. {advice}")]


@page_only
def _methods(fit: Findings) -> Iterator[Block]:
    yield (
        f"We analysed the trait “{fit.trait.name}” ({counted(len(fit.states), 'state')}) for "
        f"{methods.describe_sample(fit)}, with data from {methods.source_name(fit.study)}. "
        f"{methods.describe_trees(fit.study)}"
    )
    yield fit.model.methods(fit.study)
    yield (
        f"{methods.describe_sampling(fit)} We scored predictions by leave-one-out cross-validation "
        "(Vehtari et al. 2017)."
    )
    keys = ["vehtari2017", "minka2001"] if fit.ancestor_model == "tendency" else ["vehtari2017"]
    yield from methods.credit_blocks([*methods.fit_citations(fit), *map(reference, keys)], fit.settings)
