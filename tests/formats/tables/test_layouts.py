"""Finding the header, the column of languages and the shape of a table."""

import openpyxl
import pytest

from tests.formats.inputs import refused, table, values
from ursprache.core.data_options import DataOptions
from ursprache.formats.loading import load_dataset

TONES = {"Finnish": "no", "Swedish": "yes", "Yoruba": "yes", "Polish": "no"}
ROWS = "".join(f"{language},{tone}\n" for language, tone in TONES.items())
NUMBERED = "".join(f"{number},{row}\n" for number, row in enumerate(ROWS.split(), 1))


@pytest.mark.parametrize(
    ("content", "column"),
    [
        (f'"",Lect,tone\n{NUMBERED}', "Lect"),
        (f"ID,Lect,tone\n{NUMBERED}", "Lect"),
        ("tone,Lect\n" + "".join(f"{tone},{language}\n" for language, tone in TONES.items()), "Lect"),
        (f",tone\n{ROWS}", "column 1"),
        (f"Lengua,tono\n{ROWS}", "Lengua"),
        (
            f'"tone"\n{ROWS}'.replace('"tone"', '"tone","x"').replace("s\n", "s,1\n").replace("o\n", "o,1\n"),
            "column 1",
        ),
        (f"id,Country\n{ROWS}", "id"),
    ],
)
def test_the_column_of_languages_is_found_and_recorded(content, column):
    dataset = table(content)
    assert (values(dataset, dataset.trait_ids[0]), dataset.language_column) == (TONES, column)


def test_numbers_label_the_languages_where_nothing_else_could():
    assert values(table("id,t\n1,x\n2,y\n")) == {"1": "x", "2": "y"}


def test_glottocodes_are_known_under_any_title_but_that_of_a_group():
    dataset = table("language,Family_ID,GC,t\nsuomi,ural1272,finn1318,x\neesti,ural1272,esto1258,y\n")
    assert dataset.languages.glottocode == ("esto1258", "finn1318")
    assert "GC" not in dataset.columns


def test_a_first_row_that_names_a_language_is_no_header():
    dataset = table("Basque,erg\nFinnish,acc\nPolish,acc\n")
    assert values(dataset, "trait1") == {"Basque": "erg", "Finnish": "acc", "Polish": "acc"}
    assert "no header" in dataset.notes[0]


def test_tabs_that_line_columns_up_are_one_and_tabs_around_empty_cells_are_not():
    assert values(table("Ab\t\t0\nLongname\t1\nCd\t\t1\n")) == {"Ab": "0", "Cd": "1", "Longname": "1"}
    assert values(table("taxon\ts\tt\nA\t\t0\nB\t1\nC\t0\t1\n"), "t") == {"A": "0", "B": "?", "C": "1"}


def test_a_separator_inside_brackets_is_not_the_separator():
    assert values(table("A (x,p)\nB (y,p)\nC (x,p)\n")) == {"A": "(x,p)", "B": "(y,p)", "C": "(x,p)"}


@pytest.mark.parametrize(
    "remarks",
    [
        ['"', "r", "r", '"'],
        ["r", '"open', "r", "r"],
        ['"open', '"a, b"', "r", '"open'],
        ['"two\nlines, really"', "r", '"ends in a break\n"', '5" disk'],
    ],
)
def test_no_quotation_mark_swallows_rows(remarks):
    rows = "".join(f"{row},{remark}\n" for row, remark in zip(ROWS.split(), remarks, strict=True))
    assert values(table(f"language,tone,notes\n{rows}")) == TONES


def test_a_quotation_that_is_closed_around_rows_is_ambiguous():
    with refused("line 2, opens a quotation that runs to line 4"):
        table('language,t,notes\nA,x,"see\nB,y,r\nC,x,5"\nD,y,r\n')


def test_a_repeated_title_matters_only_when_it_is_asked_for():
    dataset = table("language,tone,affix,affix\nA,x,p,r\nB,y,q,s\n")
    assert (values(dataset, "tone"), values(dataset, "affix (2)")) == (
        {"A": "x", "B": "y"},
        {"A": "r", "B": "s"},
    )
    with refused(r"Give an ID: affix \(1\), affix \(2\)"):
        dataset.trait("affix")


@pytest.mark.parametrize("ids", [("T1", "T1", "T2", "T2"), ("a", "b", "c", "d")])
def test_the_id_of_a_long_table_may_be_that_of_the_feature_or_of_the_row(ids):
    rows = ["Tone,no,finn1318", "Tone,yes,swed1254", "Gender,no,finn1318", "Gender,yes,swed1254"]
    dataset = table("ID,Feature,Value,Glottocode\n" + "".join(map("{},{}\n".format, ids, rows)))
    assert values(dataset, "gender") == {"finn1318": "no", "swed1254": "yes"}
    assert dataset.trait_id("gender") == ("T2" if "T2" in ids else "Gender")


def test_a_value_of_a_long_table_stays_beside_a_row_without_one():
    dataset = table("id,feature,value\nA,t,x\nA,t,?\nB,t,y\nB,t,z\nC,t,NA\nA,u,x\n")
    assert values(dataset, "t") == {"A": "x", "B": "y|z", "C": "?"}
    assert dataset.trait("t").missing == {"?": 1, "NA": 1}


def test_languages_may_be_in_the_columns():
    dataset = table("ID;Feature;Unheard-of;Finnish;Swedish;Yoruba;Polish\nT1;Tone;?;no;yes;yes;no\n")
    assert values(dataset, "T1") == values(dataset, "tone") == TONES | {"Unheard-of": "?"}


def test_probabilities_are_one_trait_and_binary_traits_are_not():
    trait = table(",erg,acc,size\nA,1,0,12\nB,0.3,0.7,40\nC,NA,NA,9\nD,0.5,0.5,1\n").trait("state")
    assert trait.spelled(trait.states) == ["erg", "erg (p = 0.3)|acc (p = 0.7)", "erg|acc", "erg|acc"]
    assert trait.has_value.tolist() == [True, True, False, False]
    assert not trait.uses_several.any()
    with refused("line 3, the probabilities of erg, acc do not sum to 1"):
        table(",erg,acc\nA,1,0\nB,0.3,0.8\nC,0.1,0.9\nD,0.2,0.8\nE,1,\n")
    assert table(",written,learners\nA,1,0\nB,1,0\nC,1,0\nD,1,0\nE,0,0.2\n").trait_ids == [
        "written",
        "learners",
    ]
    assert table(",erg,acc\nA,1,0\nB,0,1\n").trait_ids == ["erg", "acc"]


def test_of_two_sheets_with_languages_neither_is_guessed():
    book = openpyxl.Workbook()
    for title, state in (("Draft", "x"), ("Checked", "y")):
        page = book.create_sheet(title)
        for row in (["language", "t"], ["A", state], ["B", "z"]):
            page.append(row)
    book.save("book.xlsx")
    with refused("Choose one with --sheet: Draft, Checked"):
        load_dataset(DataOptions(data="book.xlsx"))
    dataset = load_dataset(DataOptions(data="book.xlsx", sheet="checked"))
    assert (values(dataset), dataset.sheet) == ({"A": "y", "B": "z"}, "Checked")


def test_a_stray_quotation_mark_at_the_top_of_a_long_file_loses_nothing():
    rows = "".join(f"L{number},y,{'remark ' * 20}\n" for number in range(2000))
    assert len(table(f'language,t,notes\nA,x,"open\n{rows}').languages) == 2001


def test_row_numbers_name_no_language_of_a_long_table():
    dataset = table('"",Lect,feature,value\n1,A,t,x\n2,A,u,y\n3,B,t,z\n')
    assert (values(dataset, "t"), dataset.language_column) == ({"A": "x", "B": "z"}, "Lect")


def test_a_bare_list_of_languages_keeps_its_first():
    assert table("Old Norse\nFaroese\n").languages.label == ("Faroese", "Old Norse")


def test_ditto_marks_swallow_no_rows_and_repeat_the_family():
    dataset = table(
        'family,language,t\nFinnic,Finnish,x\n",Estonian,y\n",Veps,y\nTurkic,Tatar,x\n",Kazakh,y\n'
    )
    assert dataset.languages.family == ("Finnic", "Finnic", "Turkic", "Turkic", "Finnic")


def test_a_line_break_in_a_middle_cell_is_no_stray_quotation_mark():
    assert values(table('language,notes,t\nA,"two\nlines",x\nB,r,y\n')) == {"A": "x", "B": "y"}


@pytest.mark.parametrize("labels", [("fin", "hun", "tur"), ("t1", "t2", "t10")])
def test_a_first_row_with_a_label_like_the_others_is_no_header(labels):
    states = dict(zip(labels, ("red", "blue", "green"), strict=True))
    assert values(table("".join(f"{label},{state}\n" for label, state in states.items()))) == states


def test_a_table_in_markdown_has_no_language_of_dashes():
    assert values(table("| language | t |\n|:--|---|\n| A | x |\n| B | y |\n")) == {"A": "x", "B": "y"}


def test_a_sheet_of_languages_under_an_unknown_title_could_be_meant_too():
    book = openpyxl.Workbook()
    for title in ("language", "Sprache"):
        page = book.create_sheet(title)
        for row in ((title, "t"), *TONES.items()):
            page.append(row)
    book.save("book.xlsx")
    with refused("Choose one with --sheet: language, Sprache"):
        load_dataset(DataOptions(data="book.xlsx"))


def test_a_trait_that_was_passed_over_or_is_a_row_is_pointed_out():
    with refused("If it is Source, name it with --trait"):
        table("language,Source\nA,loan\nB,native\n").trait()
    with refused("'tone' is a row"):
        table("feature,t1,t2\ntone,x,y\ncase,p,q\n").trait("tone")
