"""The faults in ../shared/cases: each folder's own commands give the right result that its case.txt states."""

import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest

from tests.formats.inputs import study, write
from ursprache.cli import main

REFUSED = "Error: "
# For each command of a case, in order, what its output must hold. A command that has FILE is run on each of
# the files that are named here. "Row:" is a row of languages.csv, as name, family, Glottocode and value.
CASES = {
    "cldf-ids-in-messages": [["Unmatched rows: French, Italian, Hindi, Kurdish."]],
    "cldf-missing-data-code": [
        ["Used 3 of 8", "5 without a value will be predicted", "States of V1: Flat (1); Pitched (2)."],
        ["Used 8 of 8", "States of V2: Stone (5); Wood (3)."],
    ],
    "corhmm-ampersand": [["States of gender: 0 (3); 1 (4)."], ["Write SOV|SVO if it means either"]],
    "count-as-states": [[REFUSED, "8 different numbers for 8 languages, so it is not categorical"]] * 2,
    "country-column": [["States of Country: FR (3); IN (2); UK (3)."]],
    "cut-off-last-tree": [["4 of 4 in run.trees", "The last tree of run.trees is cut off"]],
    "data-listing-zero-counts": [["has_vowels 1: 8 8"]],
    "doubtful-samples": {
        "beast.trees": ["50 of 51 in beast.trees", "Left out 1 early tree"],
        "mixunit.nwk": [REFUSED, "6,000,000 years old"],
    },
    "duplicate-column-titles": [["States of gender: no (2); yes (6)."], ["States of gender: 0 (2); 1 (6)."]],
    "family-placeholders": {
        "famunk.csv": ["for 7 families and isolates", "Row: Kusunda,Kusunda,", "Row: Sandawe,Sandawe,"],
        "filldown.csv": ["for 2 families", "Row: Dutch,Germanic,", "Row: German,Germanic,", "Row: Welsh,Celtic,"],
    },
    "glottocode-column-other-title": [["Used 4 of 4", ",iris1253,a", ",wels1247,a"]],
    "glottolog-inner-node-language": [
        ["Used 4 of 4", "that are languages of the data: Czech, English, Polish."],
        ["(czec1258:1,poli1260:1,stan1293:1,manx1243:1);"],
    ],
    "input-in-output-folder": [[REFUSED, "languages.csv is an input"]],
    "label-column-not-first": [["Used 8 of 8", "The column 'Species' names the languages."]],
    "long-table-id-column": [["Used 8 of 8", "States of F2: 0 (2); 1 (6).", "The column 'Glottocode' names"]] * 2,
    "namesakes": {
        "bai.csv": ["Row: Bai,Sino-Tibetan,"],
        "split.csv": [f"Row: {name},Mataguayan," for name in ("Wichí", "Chorote", "Nivaclé", "Maca")],
    },
    "nexus-format": [["SOV: 2; SVO: 1; VSO: 1"]],
    "no-header": {
        "bt_mixed3.txt": ["Used 7 of 7", "States of trait1: 0 (3); 1 (4)."],
        "bt_uniqL.txt": ["Used 5 of 5", "States of trait1: A (2); B (2); C (1)."],
        "noheader_uniq.csv": ["Used 5 of 5", "States of trait1: SOV (2); SVO (2); VSO (1)."],
    },
    "own-output": [["Written to r"], ["Model: fixed rates", "0 (1); +ATR (2); -ATR (2)."]],
    "several-sheets": [[REFUSED, "Choose one with --sheet: old, final."]],
    "space-separated-comma-in-value": [
        ["Used 8 of 8", "(+art,post) (2); (+art,pre) (2); (-art,post) (2); (-art,pre) (2).", "Row: Irish<iris1253>,"]
    ],
    "stray-quotes": {"quote2.tsv": ["Used 6 of 6", "a (3); b (3)."], "quote4.csv": ["Used 5 of 5", "a (2); b (3)."]},
    "tip-probabilities": [["Used 8 of 8", "SOV (2); SVO (3); VSO (2); one of several (1)."], ["SOV", "VSO"]],
    "transposed-table": [["Used 8 of 8", "States of F2: 0 (2); 1 (6)."]],
    "tree-folder-taxa-csv": [["Used 8 of 8", "taxa.csv gave Glottocodes to 8 tips"]],
    "undated-ancient-languages": [["Row: Old Saxon,Indo-European,", "Row: Old Aramaic,Afro-Asiatic,"]],
    "unrooted-tree": [["con.tre is marked as unrooted", "rooted at its midpoint"]],
    "values-lost": {
        "long_q.csv": ["Used 4 of 4", "States of o: SOV (2); SVO (1); VSO (1)."],
        "na.csv": ["Used 6 of 6", "States of t: AN (2); both (1); NA (3)."],
        "nex_na.nex": ["Used 5 of 5", "States of adj: AN (2); both (1); NA (2)."],
        "qq.csv": ["Used 4 of 6", "States of t: no (2); yes (2)."],
    },
    "years-as-centuries": [[REFUSED, "540,000 years old. Give the right --unit"]],
    "zero-length-twins": [["Used 8 of 8", "English and German differ but are joined by branches of zero length"]],
}  # fmt: skip


def run(command, case, capsys):
    """Return what a command printed, with the trees and the table of languages that it wrote."""
    words = shlex.split(command)
    if words[0] == "fit" and "--dry-run" not in words:
        # Only one case reads what a real fit wrote.
        words += (
            ["--draws", "100", "--workers", "1", "--no-report"] if case == "own-output" else ["--dry-run"]
        )
    status, printed = main(words), "".join(capsys.readouterr())
    assert status == (2 if REFUSED in printed else 0)
    written = [path.read_text(encoding="utf-8") for path in Path().glob("used.nwk")]
    for path in Path().glob("ursprache-results/*/languages.csv"):
        rows = pd.read_csv(path, dtype=str, na_filter=False)[["name", "family", "glottocode", "value"]]
        written += [f"Row: {','.join(row)}" for row in rows.to_numpy()]
    shutil.rmtree("ursprache-results", ignore_errors=True)
    return " ".join(" ".join([printed, *written]).split())


def test_every_case_is_listed(shared):
    assert sorted(CASES) == sorted(path.name for path in (shared / "cases").iterdir() if path.is_dir())


@pytest.mark.parametrize("case", CASES)
def test_a_case_gives_its_right_result(case, shared, capsys):
    folder = shared / "cases" / case
    inputs = {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    for path, content in inputs.items():
        write(path, content)
    commands = re.findall(r"^  ursprache (.*?)(?:  +\(.*)?$", inputs[Path("case.txt")].decode(), re.MULTILINE)
    expected = CASES[case]
    if isinstance(expected, dict):
        (command,) = commands
        commands, expected = [command.replace("FILE", name) for name in expected], expected.values()
    for command, phrases in zip(commands, expected, strict=True):
        output = run(command, case, capsys)
        assert [phrase for phrase in phrases if phrase not in output] == [], output
        assert (REFUSED in output) == (REFUSED in phrases), output
    assert {path: path.read_bytes() for path in inputs} == inputs


def test_every_ancient_language_has_a_date_or_is_named(shared):
    prepared = study(shared / "cases/undated-ancient-languages/o.csv", num_trees=1)
    languages = prepared.languages
    undated = {name for name, years in zip(languages.name, languages.years_ago, strict=True) if not years}
    named = " ".join(note for note in prepared.notes if "count as spoken today" in note)
    assert {name for name in undated if name not in named} == {"English"}
