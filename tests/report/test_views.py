"""The same blocks as terminal text, as a notebook's view and as a page."""

import io

import pytest
from rich.console import Console

from ursprache.core.numbers import decimal, percent, share_span
from ursprache.report.blocks import Code, Details, Document, Figure, Section, Table, page_only
from ursprache.report.html import fragment, page_text, write_page
from ursprache.report.phrases import aside, by_view, joined, link, state_label, strong
from ursprache.report.sections.methods import command_line
from ursprache.report.terminal import as_text, show


def document(*blocks):
    return Document("Title", sections=[Section("Part", blocks)])


def counting(count, **options):
    numbers = [f"n{number}" for number in range(count)]
    return Table("Numbers", {"Name": numbers, aside("Square"): [f"s{name}" for name in numbers]}, **options)


@pytest.mark.parametrize("render", [as_text, fragment])
def test_the_brief_view_computes_and_shows_nothing_that_is_for_the_page(render):
    def fail():
        raise AssertionError

    folded = Details("Folded", [counting(20, brief_rows=3, order="least"), counting(30, brief_rows=0)])
    text = render(document(page_only(fail)(), Figure("a", fail), joined("both", aside(" page")), folded))
    assert "Numbers: the 3 least of 20" in text
    assert all(word in text for word in ("both", "n2"))
    assert not any(word in text for word in ("page", "n3", "Square", "sn0", "of 30"))


def test_the_page_shows_everything_but_empty_sections():
    later = page_only(lambda: [by_view(brief="short", page="at length"), counting(20, brief_rows=3)])
    sections = [Section("Full", [later()]), Section("Empty", ["", counting(0), page_only(list)()])]
    page = page_text(Document("Title", sections=sections))
    assert all(word in page for word in ("Full", "at length", "sn19"))
    assert "Empty" not in page


def test_a_table_can_keep_both_ends():
    lines = as_text(document(counting(10, brief_rows=4, keeps_end=True))).splitlines()
    assert [line.strip() for line in lines[-5:]] == ["n0", "n1", "… 6 more", "n8", "n9"]


def test_no_text_is_read_as_markup():
    name = '<b onclick="x">[red]:smile:'
    texts = [name, strong(name), link(name), state_label([name], name)]
    hostile = Document(
        name, name, [name], texts, name, [Section(name, [Table(name, {name: texts}), Code(name)])]
    )
    assert as_text(hostile).count(name) == 15
    assert "<b " not in page_text(hostile) + fragment(hostile)


def test_a_narrow_terminal_breaks_no_command_and_loses_no_digit_or_sign():
    command, file = "ursprache report " + "some folder/" * 12, io.StringIO()
    table = Table("", {"A": ["x"], **{header: [decimal(-77777.77)] for header in "BCDE"}})
    show(document(Code(command), table), Console(file=file, width=40, force_terminal=True, color_system=None))
    assert command in file.getvalue()
    assert (file.getvalue().count("7"), file.getvalue().count("-")) == (28, 4)


def test_a_share_is_never_rounded_to_nothing_or_all():
    assert [percent(share) for share in (0, 0.001, 0.999, 1)] == ["0%", "<1%", ">99%", "100%"]
    assert [percent(share, 1) for share in (0.0001, 0.001, 0.9999)] == ["<0.1%", "0.1%", ">99.9%"]
    assert share_span(0.001, 0.0001, 0.999) == "<1% (<1–>99%)"


def test_the_command_names_files_without_their_folders_but_keeps_phonemes():
    options = {"data": "/home/me/a b.csv", "trees": ["C:\\Users\\me\\t.nex", "in/t.nwk"], "states": ["/p/"]}
    expected = "ursprache fit --data 'a b.csv' --trees t.nex --trees in/t.nwk --states /p/"
    assert command_line({"command": "fit", "options": options}) == expected


def test_tables_sort_by_number_and_by_text(visit, tmp_path):
    columns = {"Name": ["b10", "b9", "a", "d", "c"], "Value": ["1,200", "–", "−3", ">0.99", "0.99"]}
    write_page(document(Table("", columns, sortable=True)), tmp_path / "a.html")
    page = visit(tmp_path / "a.html")
    for column, order in [("Value", "a c d b10 b9"), ("Value", "b10 d c a b9"), ("Name", "a b9 b10 c d")]:
        page.get_by_role("button", name=column).click()
        assert page.locator("td:first-child").all_inner_texts() == order.split()
