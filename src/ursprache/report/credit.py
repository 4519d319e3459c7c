"""The last section of every page: the methods, whom to cite, and the command that repeats the run."""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ursprache.core.study import Citation
from ursprache.formats.citations import bibtex_entry
from ursprache.report.page import Block, Bullets, Code, Details, Heading, Section


def article(key: str, short: str, authors: str, title: str, journal: str, place: str, doi: str) -> Citation:
    year, (volume, pages) = key[-4:], place.split(": ")
    fields = {"author": authors, "title": f"{{{title}}}", "journal": journal, "year": year, "volume": volume}
    fields |= {"pages": pages.replace("–", "--"), "doi": doi}
    text = f"{short} {year}. {title}. {journal} {place}.{f' doi:{doi}' if doi else ''}"
    return Citation(key, text, bibtex_entry("article", key, fields))


MODEL_PAPER = article(
    "maurits2014",
    "Maurits, L. & Griffiths, T. L.",
    "Maurits, Luke and Griffiths, Thomas L.",
    "Tracing the roots of syntax with Bayesian phylogenetics",
    "Proceedings of the National Academy of Sciences",
    "111: 13576–13581",
    "10.1073/pnas.1319042111",
)
SAMPLER_PAPER = article(
    "hoffman2014",
    "Hoffman, M. D. & Gelman, A.",
    "Hoffman, Matthew D. and Gelman, Andrew",
    "The No-U-Turn Sampler: adaptively setting path lengths in Hamiltonian Monte Carlo",
    "Journal of Machine Learning Research",
    "15: 1593–1623",
    "",
)


def command_line(settings: Mapping[str, Any]) -> str:
    """Return the command that ``Settings.record`` describes, quoted for a POSIX shell."""
    words = ["ursprache", settings["command"]]
    for name, value in settings["options"].items():
        flag = name.replace("_", "-")
        if isinstance(value, bool):
            words.append(f"--{flag}" if value else f"--no-{flag}")
        elif value is not None:
            for item in map(str, value if isinstance(value, list | tuple) else [value]):
                words += [f"--{flag}={item}"] if item.startswith("-") else [f"--{flag}", item]
    return shlex.join(words)


def methods_section(
    paragraphs: Sequence[str], citations: Iterable[Citation], settings: Mapping[str, Any]
) -> Section:
    """Give the methods to copy into a paper, each work once as text and as BibTeX, and the command."""
    works = {citation.key: citation for citation in citations}.values()
    blocks: list[Block] = [*paragraphs]
    if works:
        blocks += [
            Heading("Works to cite"),
            Bullets([work.text for work in works]),
            Details("BibTeX", [Code("\n\n".join(work.bibtex for work in works))]),
        ]
    blocks += [Heading("Repeat this run"), Code(command_line(settings))]
    if any(value in ("<DataFrame>", "<dict>", "<Series>") for value in settings["options"].values()):
        blocks.append("The run was given a table in Python. Save it as a CSV file, and name that instead.")
    return Section("Methods", blocks)
