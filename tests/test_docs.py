"""The manual's examples run, its links lead somewhere, and its reference is complete."""

import re
import shlex
import subprocess
from dataclasses import fields
from pathlib import Path

import pytest

import ursprache
from ursprache.cli import main
from ursprache.commands import COMMANDS
from ursprache.core.data_options import DataOptions
from ursprache.core.options import ModelOptions, OutputOptions, RunOptions
from ursprache.core.parsing import flag

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def examples(page):
    return [(kind, text) for kind, text in BLOCK.findall(page.read_text()) if kind in ("console", "python")]


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_examples_run(page, shared_data):
    names = {}
    for kind, text in examples(page):
        if kind == "python":
            exec(compile(text, page.name, "exec"), names)
            continue
        for line in re.findall(r"^\$ (.*)", text.replace("\\\n", ""), re.MULTILINE):
            program, *arguments = shlex.split(line, comments=True)
            status = main(arguments) if program == "ursprache" else subprocess.call(line, shell=True)
            assert status == 0, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", BLOCK.sub("", page.read_text())):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\(docs/([\w-]+\.md)", PAGES[0].read_text()))
    assert listed == {page.name for page in PAGES[1:]}


def test_the_reference_names_every_command_option_and_member():
    text = (ROOT / "docs" / "reference.md").read_text()
    groups = (DataOptions, ModelOptions, RunOptions, OutputOptions)
    flags = {flag(field.name).removeprefix("--") for group in groups for field in fields(group)}
    assert flags <= set(re.findall(r"`--(?:no-)?([\w-]+)", text))
    members = {name for name in dir(ursprache.Result) if not name.startswith("_")} - {"files", "folder"}
    members -= {"document", "from_file", "inputs", "patterns", "read"}
    members -= {"by_state", "rate_draws", "state_numbers", "today"}
    assert members | set(COMMANDS) <= set(re.findall(r"`(\w+)[` ]", text))
