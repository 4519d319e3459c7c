"""The report of a fit."""

from dataclasses import replace

from ursprache.analysis.checks.sensitivity import Sensitivity
from ursprache.analysis.findings import Findings
from ursprache.commands.fit.figures.maps import language_map, placed_rows
from ursprache.commands.fit.sections.ancestors import ancestor_section, root_table
from ursprache.commands.fit.sections.checks import diagnostics_section, robustness_section
from ursprache.commands.fit.sections.dynamics import contact_section, dynamics_section, family_section
from ursprache.commands.fit.sections.lead import lead_sentences, trust_sentence
from ursprache.commands.fit.sections.methods import describe_sample, fit_citations, fit_methods, source_name
from ursprache.core.words import counted
from ursprache.report.credit import methods_section
from ursprache.report.input_section import input_section
from ursprache.report.page import Page, Picture, Section, state_key


def fit_page(found: Findings, sensitivity: Sensitivity | None = None) -> Page:
    """Assemble the findings, and the sections that the data and the model give cause for."""
    sections = [input_section(found.study), _map_section(found), dynamics_section(found)]
    if len(found.family_rates):
        sections.append(family_section(found))
    if found.model.contact and len(found.study.traits) == 1:
        sections.append(contact_section(found))
    sections += [ancestor_section(found), diagnostics_section(found)]
    if sensitivity is not None:
        sections.append(robustness_section(sensitivity))
    sections.append(methods_section(fit_methods(found), fit_citations(found), found.settings))
    return replace(_opening(found, sensitivity), sections=sections)


def fit_brief(found: Findings, sensitivity: Sensitivity | None = None) -> Page:
    """Assemble the findings and the ancestors alone, for a notebook."""
    ancestors = Section("Ancestors", [state_key(found.states), root_table(found)])
    return replace(_opening(found, sensitivity), sections=[ancestors])


def _opening(found: Findings, sensitivity: Sensitivity | None) -> Page:
    study = found.study
    sample = describe_sample(study, int(found.trait.has_value.sum()))
    return Page(
        found.trait.name,
        f"{sample}, from {source_name(study)}",
        lead_sentences(found, sensitivity),
        found.cautions,
        trust_sentence(found, sensitivity),
    )


def _map_section(found: Findings) -> Section:
    placed = len(placed_rows(found.study.languages, found.trait))
    if not placed:
        return Section(
            "Map",
            [
                "No language has coordinates. For a map, add the columns latitude and longitude, or glottocode."
            ],
        )
    unplaced = int(found.trait.has_value.sum()) - placed
    has_rings = (found.trait.has_value & (found.trait.allowed.sum(axis=1) > 1)).any()
    sentences = [
        f"{counted(placed, 'language')} by state. Point at one for its name.",
        *["A ring is a language with one of several states."] * bool(has_rings),
        *[f"Without coordinates: {unplaced:,} more."] * bool(unplaced),
        "Land from Natural Earth.",
    ]
    figure = language_map(found.study.languages, found.trait, legend=False)
    return Section("Map", [state_key(found.states), Picture(figure, " ".join(sentences), shrinks=True)])
