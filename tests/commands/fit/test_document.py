"""What the report says, and the command that redraws it."""

import html
import re
import shlex
from pathlib import Path

import pandas as pd
import pytest

import ursprache
from ursprache.cli import main
from ursprache.report.html import page_text
from ursprache.report.sections.methods import command_line

TREE = "(((a:1,b:1):1,c:2):1,(d:2,e:2):1);"
VALUES = {"a": "x", "b": "x", "c": "x", "d": "y", "e": "y"}


def plain(markup):
    return html.unescape(
        re.sub(r"<(style|script)>.*?</\1>|<i .*?</i>|<[^>]*>", "", str(markup), flags=re.DOTALL)
    )


def page_of(result):
    return plain(page_text(result.document()))


def test_the_lead_gives_the_results_own_numbers(fixed):
    text = page_of(fixed)
    assert "SOV is the most stable state. It lasts on average 10,000 years." in text
    shares = fixed.roots.loc["Indo-European"]
    assert re.search(rf"ancestor of Indo-European [^.]*{shares.idxmax()} \({shares.max():.2f}\)", text)
    assert f"predicts {fixed.prediction.accuracy:.1%}" in text
    assert "Contact" not in text


def test_an_even_ancestor_is_called_uncertain_and_undated_trees_give_no_years(on_trees):
    text = page_of(on_trees(["(a:1,b:1);"], {"a": "x", "b": "y"}))
    assert re.search(r"is uncertain: perhaps . \(0\.50\) or . \(0\.50\)", text)
    assert "all states are equally stable" in text
    assert "No language has coordinates" in text
    assert not re.search("years|millenni", text, re.IGNORECASE)


def test_a_run_that_has_not_converged_says_so_before_its_findings(hostile):
    assert not hostile.converged
    page = page_of(hostile)
    for text in (page, repr(hostile), plain(hostile._repr_html_())):
        assert text.index("Do not report these numbers") < text.index("Prediction.")
    assert "did not meet our criteria" in page


def test_the_notebook_view_escapes_names(hostile, hostile_names):
    assert not re.search("<(script|img|b>)", hostile._repr_html_())
    assert hostile_names["trait"] in plain(hostile._repr_html_())


def test_methods_and_citations_name_only_what_was_used(hostile, on_trees):
    sampled, exact = page_of(hostile), page_of(on_trees([TREE], VALUES))
    for words in ("No-U-Turn", "{hoffman2014,", "we generated", "{bouckaert2022,"):
        assert words in sampled
        assert words not in exact


def test_a_page_states_the_licence_of_the_data(fixed):
    assert "Data licensed under CC BY" in page_of(fixed)


def test_no_page_holds_an_absolute_path(tmp_path):
    folder = tmp_path / "private"
    folder.mkdir()
    table = pd.DataFrame({"language": list(VALUES), "one": list(VALUES.values()), "two": list("xyxyy")})
    table.to_csv(folder / "data.csv", index=False)
    (folder / "trees.nwk").write_text(TREE)
    (folder / "rates.csv").write_text("from,x,y\nx,0,0.1\ny,0.2,0\n")
    inputs = f"--data {folder}/data.csv --trees {folder}/trees.nwk --unit millennia"
    quick = f"{inputs} --draws 40 --workers 1 --no-report"
    commands = {
        "fixed": f"fit {quick} --trait one --rates {folder}/rates.csv",
        "free": f"fit {quick} --trait one --sharing common",
        "pair": f"correlate {quick} --trait one --trait two",
        "scan": f"scan {quick}",
        "compare": f"compare {folder}/fixed {folder}/free",
        "histories": f"histories {folder}/fixed --count 5",
        "simulate": f"simulate {folder}/fixed",
        "trees": f"trees {inputs}",
    }
    for name, command in commands.items():
        assert main([*command.split(), "--out", str(folder / name)]) == 0
        page = ursprache.report(folder / name).read_text(encoding="utf-8")
        assert "private" not in page
        assert tmp_path.name not in page


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        ({"jump": True, "root": "uniform"}, "Happens at all"),
        ({"zero": "x>y", "root": "x=0.2,y=0.8"}, "x is never lost|It is never lost"),
        ({"hidden": 2, "evidence": True}, "Log marginal likelihood"),
        ({"constraint": "equal", "known": "a,b=x", "prior": "gamma:2,0.1"}, "was fixed as x"),
        ({"sampler": "metropolis", "prior": "exponential:0.1"}, "Metropolis sampling"),
        ({"sensitivity": True}, "uniform roots"),
    ],
)
def test_each_kind_of_model_has_a_report(on_trees, options, phrase):
    on_trees([TREE], VALUES, rates=None, draws=100, out="run", **options)
    text = plain(Path("run/report.html").read_text(encoding="utf-8"))
    assert re.search(phrase, text)
    assert not re.search(r"\b(nan|inf|None)\b", text)


def test_the_command_repeats_the_run():
    table = pd.DataFrame({"language": list("abcde"), "family": "F", "it's $HOME": list("+++--")})
    table.to_csv("my data.csv", index=False)
    first = ursprache.fit(
        data="my data.csv",
        trait="it's $HOME",
        states=["-", "+"],
        contact=False,
        num_trees=2,
        draws=40,
        seed=5,
    )
    program, *arguments = shlex.split(command_line(first.settings))
    assert program == "ursprache"
    assert main([*arguments, "--out", "again", "--no-report"]) == 0
    assert ursprache.load("again").rates.equals(first.rates)
    assert not Path("again/report.html").exists()


def test_redrawing_gives_the_same_page(hostile):
    page = hostile.save("run") / "report.html"
    first = page.read_bytes()
    page.write_text("damaged")
    assert main(["report", "run"]) == 0
    assert page.read_bytes() == first


def test_other_files_are_replaced_only_when_asked(on_trees, capsys):
    on_trees([TREE], VALUES, out="run", report=False)
    Path("mine.html").write_text("mine")
    assert main(["report", "run", "--out", "mine.html"]) == 2
    assert Path("mine.html").read_text() == "mine"
    assert main(["report", "run", "--out", "mine.html", "--overwrite", "--figures", "pdf"]) == 0
    assert Path("figures/tree.pdf").read_bytes().startswith(b"%PDF")
    assert main(["report", "run", "--out", "other.html", "--figures", "pdf"]) == 2
    assert capsys.readouterr().err.count("--overwrite") == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nowhere"], "nowhere"),
        (["run", "--figures", "gif"], "svg, pdf"),
        (["run", "--out", "a.pdf"], "HTML"),
    ],
)
def test_bad_arguments_name_their_cause(on_trees, capsys, arguments, cause):
    on_trees([TREE], VALUES, out="run", report=False)
    assert main(["report", *arguments]) == 2
    assert cause in capsys.readouterr().err


def test_codes_are_shown_by_their_meanings(shared_data):
    options = {"data": "grambank", "families": "Uralic", "num_trees": 2, "draws": 40, "workers": 1}
    fit = ursprache.fit(trait="GB020", sensitivity=True, sharing="common", contact=False, **options)
    for result in (fit, ursprache.correlate(trait=["GB020", "GB021"], **options)):
        for text in (repr(result), page_of(result)):
            assert "absent → present" in text
            assert not re.search(r"\b[01] → [01]\b|\b[01]\+[01]\b", text)
