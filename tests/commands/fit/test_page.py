"""A fit's page in headless Chromium."""

from itertools import pairwise

import numpy as np
import pytest

from tests.browser import LAPTOP, PHONE


@pytest.fixture(scope="module")
def pages(tmp_path_factory, hostile, fixed, many_states):
    folder = tmp_path_factory.mktemp("pages")
    for name, result in {"hostile": hostile, "fixed": fixed, "many_states": many_states}.items():
        result.write_report(folder / f"{name}.html")
    return folder


@pytest.mark.parametrize("name", ["hostile", "fixed", "many_states"])
def test_pages_fit_a_phone_and_have_unique_ids(visit, pages, name):
    page = visit(pages / f"{name}.html", PHONE)
    page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE
    ids = page.eval_on_selector_all("[id]", "all => all.map(one => one.id)")
    assert len(ids) == len(set(ids))
    uses = page.eval_on_selector_all("use", "all => all.map(one => one.href.baseVal.slice(1))")
    assert uses
    assert set(uses) <= set(ids)


def test_hostile_names_stay_text(visit, pages, hostile_names):
    page = visit(pages / "hostile.html")
    assert page.title().startswith(hostile_names["trait"])
    assert page.inner_text("h1") == hostile_names["trait"]
    assert page.locator("script").count() == 1
    assert page.locator("img, b, [onclick], [onerror], #b").count() == 0
    assert set(page.locator(".key .state").all_text_contents()) == {
        f"●{state}" for state in hostile_names["states"]
    }
    assert set(page.locator("option").all_text_contents()) == {
        f"{name} (20)" for name in hostile_names["families"]
    }
    assert {*hostile_names["states"][1:], *hostile_names["families"]} <= set(
        page.locator("svg text").all_text_contents()
    )
    assert page.locator(".tree").first.get_by_text(hostile_names["language"]).count() == 20


def test_the_menu_leads_to_the_parts_in_order(visit, pages):
    page = visit(pages / "hostile.html")
    titles = ["Input", "Map", "Dynamics", "Families", "Area", "Contact", "Ancestors", "Checks", "Methods"]
    assert page.locator("nav a").all_inner_texts() == page.locator("h2").all_inner_texts() == titles
    page.click("nav >> text=Ancestors")
    assert 0 < page.locator("h2", has_text="Ancestors").bounding_box()["y"] < 150


@pytest.mark.parametrize("width", [LAPTOP, PHONE])
def test_pointing_at_a_drawn_mark_names_its_language(visit, pages, fixed, width):
    page = visit(pages / "fixed.html", width)
    rows = np.flatnonzero((fixed.trait.allowed == np.eye(6, dtype=bool)[2]).all(axis=1))
    mark = page.locator(".drawing").first.locator("use[style*='#009e73']").first
    mark.scroll_into_view_if_needed()
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    box = mark.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    languages = fixed.study.languages
    assert page.inner_text(".hint") == f"{languages.name[rows[0]]}\n{languages.family[rows[0]]}\nVSO"
    page.mouse.move(1, 1)
    assert page.is_hidden(".hint")


def test_the_picker_shows_one_family(visit, pages):
    page = visit(pages / "fixed.html")
    assert "Slavic" in page.locator(".tree:visible").inner_text()
    page.select_option("select", index=1)
    text = page.locator(".tree:visible").inner_text()
    assert "Finnish" in text
    assert "Slavic" not in text


def test_a_comb_of_400_tips_has_no_labels_that_meet(visit, on_trees, tmp_path):
    tree = "t0:1"
    for tip in range(1, 400):
        tree = f"({tree},t{tip}:{tip}):1"
    on_trees([f"{tree};"], {f"t{tip}": "ab"[tip // 200] for tip in range(400)}).write_report(
        tmp_path / "comb.html"
    )
    boxes = visit(tmp_path / "comb.html").eval_on_selector_all(
        ".rows span", "all => all.map(one => one.getBoundingClientRect().toJSON())"
    )
    assert len(boxes) == 400 + 399
    assert all(upper["bottom"] <= lower["top"] + 0.1 for upper, lower in pairwise(boxes))
    assert min(box["height"] for box in boxes) > 15
    assert min(box["width"] for box in boxes) > 200


def test_the_command_can_be_copied(visit, pages):
    page = visit(pages / "fixed.html")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.locator(".code button").last.click()
    page.get_by_text("Copied").wait_for()
    assert page.evaluate("navigator.clipboard.readText()").startswith(
        "ursprache fit --families Indo-European"
    )


def test_print_shows_the_whole_tree_and_no_controls(visit, pages):
    page = visit(pages / "fixed.html", 680)
    is_cut = "tree => tree.scrollHeight > tree.clientHeight + 1"
    assert page.locator(".tree:visible").evaluate(is_cut)
    page.emulate_media(media="print")
    assert not page.locator(".tree:visible").evaluate(is_cut)
    assert page.locator("nav:visible, button:visible").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 680
