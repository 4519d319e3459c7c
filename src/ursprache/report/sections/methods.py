"""The last section of a page: the methods in sentences for a paper, whom to cite, and the command."""

import shlex
from collections.abc import Iterable, Iterator, Mapping
from pathlib import PureWindowsPath
from typing import Any

import numpy as np

from ursprache.analysis.findings import Findings
from ursprache.core.study import Citation, Study
from ursprache.core.version import __version__
from ursprache.core.words import counted, listing
from ursprache.formats.citations import reference
from ursprache.report.blocks import Block, Bullets, Code, Details, Heading
from ursprache.report.sections.convergence import worst_diagnostics

_JOINED = "by neighbour joining on {} distances with random noise (Maurits & Griffiths 2014)"
_TREE_METHODS = {
    "dated": "from the classification, with polytomies resolved at random under a preference for neighbours and "
    "with a date for every subgroup",
    "combination": _JOINED.format("combined"),
    "genetic": _JOINED.format("genealogical"),
    "geographic": _JOINED.format("geographic"),
    "feature": _JOINED.format("typological"),
}
_SOURCES = {"uriel": "URIEL+", "wals": "WALS", "wals-2011": "WALS 2011", "grambank": "Grambank"}
_NO_FILES = ("names", "trait", "states", "recode", "missing", "known", "tie", "zero", "root")
"""Options whose values may look like paths, as the state /p/ does, but never are."""


def source_name(study: Study) -> str:
    """Name the data."""
    return _SOURCES.get(study.source, study.source)


def describe_sample(fit: Findings) -> str:
    """Count the languages with a value, and their families."""
    study, used = fit.study, int(fit.trait.has_value.sum())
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
    other = "other " if supplied else ""
    if supplied:
        sentences.append(f"We used existing phylogenies of {listing(supplied, 12)}.")
    for method in sorted(set(trees.origins) & _TREE_METHODS.keys()):
        count = max(count for _, count, origin in origins if origin == method)
        sentences.append(
            f"For each {other}family we generated {counted(count, 'tree')} "
            f"{_TREE_METHODS[method]}. Where no age was specified, it was drawn from Ursprache's table of ages, which "
            "rests on dated phylogenies, on Bouckaert et al. (2022) and on model-labelled dates from history, or "
            "else from a model fitted to that table."
        )
    if not trees.dated:
        sentences.append("The trees were undated, so time is in units of branch length.")
    return " ".join(sentences)


def describe_sampling(fit: Findings) -> str:
    """Say how the posterior was sampled, and how well."""
    diagnostics, program = fit.posterior.diagnostics, f"Ursprache {__version__}"
    if len(fit.study.trees) == 1:
        weights = ""
    elif fit.model.tree_weights == "equal":
        weights = " Each tree had equal weight."
    else:
        weights = " Trees were weighted by their posterior probability given the trait."
    if not diagnostics.quantities:
        return f"We computed the results exactly with {program}, without sampling.{weights}"
    sampler = "the No-U-Turn sampler (Hoffman & Gelman 2014)" if _uses_nuts(fit) else "Metropolis sampling"
    return (
        f"With {program} we took {diagnostics.transitions:,} posterior draws by {sampler}.{weights} "
        f"The run {'met' if diagnostics.converged else 'did not meet'} our criteria of convergence: "
        f"{worst_diagnostics(min(diagnostics.ess), max(diagnostics.rhat))}, "
        f"{counted(diagnostics.divergences, 'divergent transition')}. Intervals are central 95% credible intervals."
    )


def study_citations(study: Study) -> list[Citation]:
    """Return the data and the trees that were used, and the source of the ages of generated trees."""
    return [*study.citations, reference("bouckaert2022")] if is_generated(study) else [*study.citations]


def fit_citations(fit: Findings) -> list[Citation]:
    """Return the works behind the data, the trees, the model and the sampler."""
    keys = ["maurits2014", "hoffman2014"] if _uses_nuts(fit) else ["maurits2014"]
    return [*study_citations(fit.study), *map(reference, keys)]


def _uses_nuts(fit: Findings) -> bool:
    is_metropolis = str(fit.settings.get("options", {}).get("sampler")).casefold() == "metropolis"
    return bool(fit.posterior.diagnostics.quantities) and not is_metropolis


def _without_folders(value: Any) -> Any:
    """Cut absolute paths of any system to their last part. A page gets mailed, and folders name people."""
    if isinstance(value, list | tuple):
        return type(value)(map(_without_folders, value))
    return PureWindowsPath(value).name if isinstance(value, str) and PureWindowsPath(value).root else value


def command_line(settings: Mapping[str, Any]) -> str:
    """Return the command that a result's settings describe, quoted for a POSIX shell, without absolute paths."""
    words = ["ursprache", settings["command"]]
    for name, given in settings["options"].items():
        flag, value = name.replace("_", "-"), given if name in _NO_FILES else _without_folders(given)
        if name == "names":
            words[2:2] = given
        elif isinstance(value, bool):
            words.append(f"--{flag}" if value else f"--no-{flag}")
        elif value is not None:
            for item in map(str, value if isinstance(value, list | tuple) else [value]):
                words += [f"--{flag}={item}"] if item.startswith("-") else [f"--{flag}", item]
    return shlex.join(words)


def credit_blocks(citations: Iterable[Citation], settings: Mapping[str, Any]) -> Iterator[Block]:
    """Give each work once, as text with its licence and as BibTeX, and the command that repeats the run."""
    works = {citation.key: citation for citation in citations}.values()
    yield Heading("Works to cite")
    yield Bullets(
        [f"{work.text} Data licensed under {work.licence}." if work.licence else work.text for work in works]
    )
    yield Details("BibTeX", [Code("\n\n".join(work.bibtex for work in works))])
    yield Heading("Repeat this run")
    yield Code(command_line(settings))
    files = [value for name, value in settings["options"].items() if name not in _NO_FILES]
    if _without_folders(files) != files:
        yield "The files are named without their folders."
    if any(value in ("<DataFrame>", "<dict>", "<Series>") for value in settings["options"].values()):
        yield "The run was given a table in Python. Save it as a CSV file, and name that instead."
