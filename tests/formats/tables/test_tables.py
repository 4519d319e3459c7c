"""Tables as people, spreadsheets and other programs save them."""

import io
import json

import numpy as np
import openpyxl
import pandas as pd
import pytest

from tests.formats.inputs import depths, refused, study, table, used, values, write
from ursprache.core.data_options import DataOptions
from ursprache.formats.loading import load_dataset

CLEAN = """language,glottocode,latitude,longitude,order,cases
Français,stan1290,48.5,2.25,SVO,0
German,stan1295,48.75,12.5,SOV|SVO,4
Hindi,hind1269,25.5,77.25,SOV,3
Old Irish,oldi1245,53.25,-7.5,VSO,5
Tagalog,taga1270,14.25,121.75,VSO,
"""
HEADER, *ROWS = CLEAN.splitlines(keepends=True)
SEMICOLONS = CLEAN.replace(",", ";")
SAVED = {
    "semicolons": SEMICOLONS,
    "decimal commas": SEMICOLONS.replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "separator line": f"sep=;\n{SEMICOLONS}",
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "Unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "bare CR": CLEAN.replace("\n", "\r"),
    "title": f"Word order survey,,,,,\n\n{CLEAN}",
    "empty rows and columns": CLEAN.replace("\n", ",,\n,,,,,,,\n\n"),
    "spaces": CLEAN.replace(",", " ,\u00a0"),
    "quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "titles": "Language,Glottocode,Lat,Long (deg),order,cases\n" + "".join(ROWS),
    "reversed": HEADER + "".join(reversed(ROWS)),
    "header again, and a total": HEADER + "".join(ROWS[:2]) + HEADER + "".join(ROWS[2:]) + "Total,,,,,12\n",
    "decomposed accents": CLEAN.replace("ç", "c\u0327"),
    "whole numbers as floats": CLEAN.replace(",4\n", ",4.0\n"),
    "compass points": CLEAN.replace("53.25,-7.5", "53°15′N,7.5 W"),
    "fenced": f"```csv\n{CLEAN}```\n",
    "row numbers": "".join(f"{number or ''},{line}" for number, line in enumerate([HEADER, *ROWS])),
}
MATRIX = """#NEXUS
begin data;
  dimensions ntax=3 nchar=2;
  format symbols="012" missing=? gap=- {};
  charstatelabels 1 order / SOV SVO VSO, 2 'has article' / no yes;
  matrix
{};
end;
"""


def contents(dataset):
    languages = dataset.languages
    places = np.column_stack([languages.latitude, languages.longitude, languages.years_ago]).tolist()
    traits = {key: (dataset.trait(key).states, values(dataset, key)) for key in dataset.trait_ids}
    return languages.label, languages.glottocode, languages.family, places, traits


def frame():
    return pd.read_csv(io.StringIO(CLEAN))


def as_workbook():
    with pd.ExcelWriter("table.xlsx") as book:
        pd.DataFrame({"About": ["A survey"]}).to_excel(book, sheet_name="Notes", index=False)
        frame().to_excel(book, sheet_name="Data", index=False, startrow=2, startcol=1)
    return "table.xlsx"


def as_long():
    return frame().melt(["language", "glottocode", "latitude", "longitude"], var_name="Feature")


def as_cldf():
    """Write a dataset whose files and columns can be found only by their ontology terms."""
    wide = frame().astype({"cases": "Int64"})
    long = wide.melt("language", ["order", "cases"]).dropna()
    long = long.assign(value=long["value"].astype(str).str.split("|")).explode("value")
    places = {"language": "id", "glottocode": "glottocode", "latitude": "latitude", "longitude": "longitude"}
    coded = {"language": "languageReference", "variable": "parameterReference", "value": "value"}
    terms = "http://cldf.clld.org/v1.0/terms.rdf#"
    tables = []
    for component, rows, titles in (("LanguageTable", wide, places), ("ValueTable", long, coded)):
        write(f"survey/{component}.csv", rows[list(titles)].to_csv(index=False))
        schema = {"columns": [{"name": title, "propertyUrl": terms + term} for title, term in titles.items()]}
        tables.append({"url": f"{component}.csv", "dc:conformsTo": terms + component, "tableSchema": schema})
    write("survey/StructureDataset-metadata.json", json.dumps({"tables": tables}))
    return "survey"


def test_a_clean_table_is_read():
    labels, _, families, places, traits = contents(table(CLEAN))
    assert labels == ("Français", "German", "Hindi", "Old Irish", "Tagalog")
    assert families == ("Indo-European",) * 4 + ("Austronesian",)
    assert places[3] == [53.25, -7.5, 1200]
    assert traits["order"][0] == ("SOV", "SVO", "VSO")
    assert list(traits["order"][1].values()) == ["SVO", "SOV|SVO", "SOV", "VSO", "VSO"]
    assert list(traits["cases"][1].values()) == ["0", "4", "3", "5", "?"]


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_same_table(way):
    assert contents(table(SAVED[way])) == contents(table(CLEAN))


@pytest.mark.parametrize(
    "make", [as_cldf, as_workbook, as_long, frame, lambda: frame().set_index("language")]
)
def test_every_format_gives_the_same_study(make):
    assert contents(load_dataset(DataOptions(data=make()))) == contents(table(CLEAN))
    ours, clean = (study(data, trait="order", num_trees=2) for data in (make(), "table.csv"))
    assert (used(ours), depths(ours, 1)) == (used(clean), depths(clean, 1))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("48.5", "48,5"), "line 2, has 7 cells under a header of 6"),
        (CLEAN.replace("25.5", "255"), "line 4: latitude '255' should be a number from -90 to 90"),
        (HEADER, "no rows with a language"),
        ("\n\n", "is empty"),
        ("(A:1,B:1);\n", "Give it to --trees"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not text"),
    ],
)
def test_faults_are_named(content, message):
    with refused(message):
        table(content)


def test_marks_for_no_value_are_never_states_and_the_language_nan_stays():
    dataset = table("language,t\nnan,x\nNA,y\nc,?\nd,-\ne,NA\nf,\ng,n/a\nh,NULL\n")
    assert dataset.trait().states == ("x", "y")
    assert values(dataset) == {"nan": "x", "NA": "y"} | dict.fromkeys("cdefgh", "?")


def test_words_that_typologists_use_as_states_stay_states():
    assert table("language,t\na,none\nb,null\nc,zero\nd,0\n").trait().states == ("0", "none", "null", "zero")


def test_a_language_called_sum_is_no_total():
    assert values(table("language,t\nsum,x\nsux,y\nSum,2\n")) == {"sum": "x", "sux": "y"}


def test_the_marks_for_no_value_can_be_changed():
    assert values(table("language,t\na,NA\nb,9\nc,x\n", missing="9")) == {"a": "NA", "b": "?", "c": "x"}


def test_a_short_file_in_utf_8_is_not_taken_for_another_encoding():
    assert table("A\t0\n\x1b[32mCé\x1b[0m\t1\nD\t1\n").languages.label == ("A", "Cé", "D")


def test_plus_and_minus_are_two_states():
    assert values(table("language,t\na,+\nb,-\nc,–\nd,?\n")) == {"a": "+", "b": "-", "c": "-", "d": "?"}


def test_case_and_spaces_make_no_new_state():
    assert table("language,t\na,SOV\nb,sov\nc,SOV \nd,SVO\ne,SOV.\nf,ＳＶＯ\n").trait().states == (
        "SOV",
        "SVO",
    )


def test_a_bayestraits_file_loads():
    dataset = table("Aa\t0\t1\rBb\t1\t-\rCc\t02\t0\rDd\t2\t1\r", "data.txt")
    assert values(dataset, "trait1") == {"Aa": "0", "Bb": "1", "Cc": "0|2", "Dd": "2"}
    assert values(dataset, "trait2") == {"Aa": "1", "Bb": "?", "Cc": "0", "Dd": "1"}


@pytest.mark.parametrize(
    ("setting", "rows"),
    [
        ("", "Irish 21\n'Old English' {01}0 [a remark]\nHindi 0?"),
        ("", "Irish 2 1\n'Old English' (0,1)\n0\nHindi 0 -"),
        ("interleave", "Irish 2\n'Old English' {0 1}\nHindi 0\n\nIrish 1\n'Old English' 0\nHindi ?"),
    ],
)
def test_a_nexus_matrix_loads(setting, rows):
    dataset = table(MATRIX.format(setting, rows), "data.nex")
    assert values(dataset, "order") == {"Irish": "VSO", "Old English": "SOV|SVO", "Hindi": "SOV"}
    assert values(dataset, "has article") == {"Irish": "yes", "Old English": "no", "Hindi": "?"}


def test_a_short_row_of_a_matrix_is_named():
    with refused("'Hindi' has 1 entries, and NCHAR says 2"):
        table(MATRIX.format("", "Irish 21\nHindi 0"), "data.nex")


def test_merged_cells_count_in_each_row_and_sheets_can_be_named():
    book = openpyxl.Workbook()
    book.active.append(["language", "other"])
    page = book.create_sheet("Second")
    for row in (["family", "language", "t"], ["One", "a", 1], [None, "b", 2.0], ["Two", "c", 1]):
        page.append(row)
    page.merge_cells("A2:A3")
    book.save("book.xlsx")
    dataset = load_dataset(DataOptions(data="book.xlsx", sheet="second"))
    assert dataset.languages.family == ("One", "One", "Two")
    assert values(dataset) == {"a": "1", "b": "2", "c": "1"}


def test_cldf_loads_when_ids_coincide_and_the_first_language_lacks_a_feature():
    write("set/values.csv", "ID,Language_ID,Parameter_ID,Value\n1,nan,nan,x\n2,b,nan,y\n3,b,b,1\n4,c,b,0\n")
    dataset = load_dataset(DataOptions(data="set"))
    assert values(dataset, "nan") == {"nan": "x", "b": "y", "c": "?"}
    assert values(dataset, "b") == {"nan": "?", "b": "1", "c": "0"}


def test_cldf_that_was_edited_in_a_spreadsheet_loads_or_names_the_cause():
    write("set/values.csv", "id, language_id, parameter_id, value\n1,a, t ,x,\n,,,\n2, b,t,y\n")
    write("set/languages.csv", "ID,Glottocode\n \na,stan1293\n,\nb,dutc1256\n")
    assert values(load_dataset(DataOptions(data="set"))) == {"a": "x", "b": "y"}
    write("set/languages.csv", "ID;Glottocode\na;stan1293\n")
    with refused("languages.csv must have ID in its first line, and ',' between its cells"):
        study("set")


def test_one_of_several_traits_must_be_chosen():
    with refused("has 2 traits. Choose one with --trait: order, cases"):
        table(CLEAN).trait()
    assert table("language,t,notes,source\na,x,ask,b 1990\n").trait().id == "t"


def test_a_trait_is_found_by_whole_words_that_only_its_name_has():
    dataset = table("language,Case marking,Head marking,t10\na,x,y,z\n")
    assert dataset.trait_id("case") == "Case marking"
    for word, offer in (("marking", "Case marking, Head marking"), ("t1", "t10")):
        with refused(f"Give an ID: {offer}."):
            dataset.trait_id(word)
