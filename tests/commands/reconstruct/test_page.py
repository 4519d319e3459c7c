from pathlib import Path

import pandas as pd
import pytest

import ursprache
from tests.browser import LAPTOP, PHONE, browser, visit  # noqa: F401
from ursprache.commands.reconstruct.sections import record_sentence
from ursprache.commands.reconstruct.words import statement


@pytest.mark.parametrize(
    ("name", "meaning", "expected"),
    [
        ("Are there prepositions?", "present", "Had prepositions"),
        ("Is there any ergative marking?", "0", "Lacked ergative marking"),
        ("Can mood be marked by a word?", "absent", "Mood could not be marked by a word"),
        ("What is the order of S and V?", "both.", "Order of S and V: both"),
        ("Are verbs reduplicated?", "present", "Verbs were reduplicated"),
        ("Do nouns commonly have articles?", "no", "Nouns did not commonly have articles"),
        ("Do verbs sing?", "yes", "Do verbs sing? Yes"),
        ("Are there cases?", "a few", "Are there cases? a few"),
        ("case", "1", "case: 1"),
    ],
)
def test_questions_become_statements(name, meaning, expected):
    assert statement(name, meaning) == expected


def test_the_track_record_pools_its_bands_by_their_answers():
    rows = [(0.6, 0.7, 30, 0.6), (0.7, 0.8, 10, 1.0), (0.95, 1.0, 5, 0.8)]
    record = [dict(zip(("low", "high", "answers", "right"), row, strict=True)) for row in rows]
    assert "80% of the almost certain and 70% of the leaning" in record_sentence({"track_record": record})


@pytest.mark.parametrize("width", [LAPTOP, PHONE])
def test_the_page_fits_and_keeps_text_as_text(family, visit, width):  # noqa: F811
    name = "<img src=x onerror=alert(1)>"
    table = pd.read_csv(family["data"]).rename(columns={"split": name})
    mine = pd.DataFrame({"ancestor": ["East"], name: ["<b>"]})
    ursprache.reconstruct("Top", "West", "East", **family | {"data": table}, compare=mine, out="run")
    page = visit(Path("run/report.html").resolve(), width)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator(".shaded").count() == 3 * 4 - 1
    page.locator("select").first.select_option("Proto-West")
    text = page.inner_text("main")
    for words in (f"{name}: yes", "Not reconstructed: 1 trait", "<b> (no state of the data)", "Minka"):
        assert words in text
