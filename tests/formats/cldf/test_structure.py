"""CLDF datasets are read as the CLDF and CSVW standards say."""

import json
import zipfile
from pathlib import Path

import pytest

from tests.formats.inputs import fates, notes, on_tree, refused, used, values, write
from ursprache.commands.data.command import sources
from ursprache.core.data_options import DataOptions
from ursprache.formats.loading import load_dataset

TERMS = "http://cldf.clld.org/v1.0/terms.rdf#"
COLUMNS = {
    "ValueTable": {
        "Who": "languageReference",
        "What": "parameterReference",
        "Is": "value",
        "Code": "codeReference",
    },
    "LanguageTable": {"Key": "id", "Called": "name", "North": "latitude"},
    "CodeTable": {"Key": "id", "What": "parameterReference", "Called": "name", "Means": "description"},
}
HEADER = "Who,What,Is,Code\n"
ROWS = "1,t,x,\n2,t,é,\n3,t,,\n"
LANGUAGES = "Key,Called,North\n1,Irish,53\n2,Welsh,52\n3,Võro,57\n"
EXPECTED = {"1": "x", "2": "é", "3": "?"}
TREE = "((Irish:1,Welsh:1):1,Hindi:2);"


def dataset(
    text=HEADER + ROWS,
    *,
    group=(),
    table=(),
    value=(),
    codes="",
    languages=LANGUAGES,
    file="cldf-metadata.json",
):
    """Write a dataset, with further properties for the whole, the table of values and its column of values."""
    tables = []
    contents = {
        "ValueTable": text,
        "LanguageTable": languages,
        "CodeTable": "Key,What,Called,Means\n" + codes,
    }
    for component, content in contents.items():
        columns = [{"name": name, "propertyUrl": TERMS + term} for name, term in COLUMNS[component].items()]
        write(f"set/{component}.csv", content)
        tables.append(
            {
                "url": f"{component}.csv",
                "dc:conformsTo": TERMS + component,
                "tableSchema": {"columns": columns},
            }
        )
    column = tables[0]["tableSchema"]["columns"][2]
    column.update(value)
    if column["name"] is None:
        del column["name"]
    tables[0].update(table)
    write(f"set/{file}", json.dumps({"tables": tables, **dict(group)}))
    return "set"


def read(*text, **properties):
    return load_dataset(DataOptions(data=dataset(*text, **properties)))


def dialect(**properties):
    return {"table": {"dialect": properties}}


WAYS = {
    "plain": (HEADER + ROWS, {}),
    "null for the dataset": (HEADER + ROWS.replace(",,", ",99,"), {"group": {"null": "99"}}),
    "null for the table": (HEADER + ROWS.replace(",,", ",99,"), {"table": {"null": ["", "99"]}}),
    "null for the column": (HEADER + ROWS.replace(",,", ",99,"), {"value": {"null": "99"}}),
    "a default": (HEADER + "1,t,,\n2,t,é,\n3,t,?,\n", {"value": {"default": "x"}}),
    "comments": ("%a,b\n" + HEADER + "%3,t,z,,and,more\n" + ROWS + "%end\n", dialect(commentPrefix="%")),
    "no quotes": (HEADER + '1,t,x,"\n2,t,é,"\n3,t,,\n', dialect(quoteChar=None)),
    "other quotes": (HEADER + "1,t,'x',\n2,t,é,'a,b'\n3,t,,\n", dialect(quoteChar="'")),
    "tabs": ((HEADER + ROWS).replace(",", "\t"), dialect(delimiter="\t")),
    "titles": ("Its value,Who,What\nx,1,t\né,2,t\n", {"value": {"titles": ["Wert", "Its value"]}}),
    "titles without a name": (
        "Wert,Who,What\nx,1,t\né,2,t\n",
        {"value": {"name": None, "titles": {"de": "Wert"}}},
    ),
    "neither name nor titles": (HEADER + ROWS, {"value": {"name": None}}),
    "no header": (ROWS, dialect(header=False)),
    "two header rows": (HEADER + "who,t,is,code\n" + ROWS, dialect(headerRowCount=2)),
    "skipped rows and columns": (
        "Title\n" + "".join(f"0,{line}\n" for line in (HEADER + ROWS).split()),
        dialect(skipRows=1, skipColumns=1),
    ),
    "a declared encoding": ((HEADER + ROWS).encode("mac-roman"), dialect(encoding="macintosh")),
    "UTF-16": ((HEADER + ROWS).encode("utf-16"), {"languages": LANGUAGES.encode("utf-16")}),
    "Windows-1252": ((HEADER + ROWS).encode("cp1252"), {"languages": LANGUAGES.encode("cp1252")}),
    "a byte-order mark and CRLF": ((HEADER + ROWS).replace("\n", "\r\n").encode("utf-8-sig"), {}),
    "CR": ((HEADER + ROWS + "#3,t,z,\n").replace("\n", "\r"), dialect(commentPrefix="#")),
    "metadata.json": (HEADER + ROWS, {"file": "metadata.json"}),
}


@pytest.mark.parametrize("way", WAYS)
def test_every_way_of_writing_gives_the_same_data(way):
    text, properties = WAYS[way]
    data = read(text, **properties)
    assert values(data) == EXPECTED
    assert data.languages.name == ("Irish", "Welsh", "Võro")


def test_a_table_may_be_zipped_and_its_dialect_linked():
    write("set/dialect.json", '{"delimiter": ";"}')
    dataset("", table={"dialect": "dialect.json"})
    Path("set/ValueTable.csv").unlink()
    with zipfile.ZipFile("set/ValueTable.csv.zip", "w") as archive:
        archive.writestr("ValueTable.csv", (HEADER + ROWS).replace(",", ";"))
    assert values(load_dataset(DataOptions(data="set"))) == EXPECTED


def test_a_separator_gives_either_state_and_a_comment_sign_inside_a_row_is_text():
    data = read(
        HEADER + "1,t,x;y,\n2,t,C#,\n3,t,01,\n", value={"separator": ";"}, **dialect(commentPrefix="#")
    )
    assert values(data) == {"1": "x|y", "2": "C#", "3": "01"}


@pytest.mark.parametrize(
    ("file", "text"),
    [("ValueTable", "My values,,,\n" + HEADER + ROWS), ("CodeTable", "Key;What;Called;Means\nt-1;t;x;\n")],
)
def test_a_table_without_its_header_on_top_is_refused(file, text):
    dataset()
    write(f"set/{file}.csv", text)
    with refused(f"{file}.csv must have .* in its first line"):
        load_dataset(DataOptions(data="set"))


def test_null_holds_in_every_table():
    data = read(
        group={"null": "unknown"}, languages=LANGUAGES.replace("53", "unknown").replace("Võro", "unknown")
    )
    assert data.languages.name[2] == "3"


@pytest.mark.parametrize("name", ["Missing data", "Not coded"])
def test_a_code_that_goes_with_empty_values_is_no_state(name):
    data = read(
        HEADER + "1,t,Flat,t-1\n2,t,Round,t-2\n3,t,,t-NA\n",
        codes=f"t-NA,t,{name},\nt-1,t,Flat,\nt-2,t,Round,\n",
    )
    assert values(data) == {"1": "Flat", "2": "Round", "3": "?"}
    assert (data.trait().states, data.trait().missing) == (("Flat", "Round"), {name: 1})


def test_codes_alone_give_the_states_but_an_unused_code_for_missing_data_does_not():
    data = read(HEADER + "1,t,,t-1\n2,t,,t-2\n", codes="t-NA,t,Missing data,\nt-1,t,Flat,\nt-2,t,Round,\n")
    assert values(data) == {"1": "Flat", "2": "Round", "3": "?"}
    assert data.trait().states == ("Flat", "Round")


def test_a_code_called_unknown_is_no_state_even_with_a_value():
    data = read(
        HEADER + "1,t,1,t-1\n2,t,2,t-2\n3,t,9,t-9\n", codes="t-1,t,Flat,\nt-2,t,Round,\nt-9,t,Unknown,\n"
    )
    assert values(data) == {"1": "Flat", "2": "Round", "3": "?"}


@pytest.fixture
def numbered():
    """A dataset like Grambank, whose codes are called by numbers."""
    codes = "t-0,t,0,absent\nt-1,t,1,present.\n"
    return dataset(HEADER + "1,t,0,t-0\n2,t,1,t-1\n3,t,1,t-1\n4,t,?,\n", codes=codes, value={"null": "?"})


def test_a_numbered_state_keeps_its_code_and_is_read_by_its_meaning(numbered):
    (trait,) = on_tree(TREE, numbered).traits
    assert (trait.states, trait.labelled().states) == (("0", "1"), ("absent", "present"))
    assert [trait.state(word) for word in ("0", "Absent", "present")] == ["0", "0", "1"]
    with refused("Choose from: absent, present, 0, 1"):
        trait.state("2")
    assert sources(numbered)["states"][0] == {"0 (absent)": 1, "1 (present)": 2}


@pytest.mark.parametrize(
    ("options", "states", "labels"),
    [
        ({"states": "1,0"}, "1 0", "present absent"),
        ({"states": "present,absent"}, "1 0", "present absent"),
        ({"recode": "absent=no"}, "no 1", "no present"),
        ({"recode": "1=present"}, "0 present", "absent present"),
        ({"recode": ["0=1", "1=0"]}, "1 0", "1 0"),
    ],
)
def test_options_take_codes_and_meanings_and_never_mislabel(numbered, options, states, labels):
    (trait,) = on_tree(TREE, numbered, **options).traits
    assert (" ".join(trait.states), " ".join(trait.labels)) == (states, labels)


def test_a_study_says_what_was_read_and_names_languages(numbered, tmp_path):
    study = on_tree(TREE, str(tmp_path / numbered), name=str(tmp_path / "tree.nwk"))
    assert used(study) == {"1": "0", "2": "1"}
    assert "States of t: 0 = absent (1); 1 = present (1)." in study.notes
    assert "The column 'Who' names the languages. Taken as missing: '?' (1 cell)." in study.notes
    assert "Unmatched rows: Võro" in notes(study)
    assert [(fate.name, fate.value, fate.tip) for fate in fates(study).values()] == [
        ("Irish", "absent", "Irish"),
        ("Welsh", "present", "Welsh"),
        ("Võro", "present", ""),
        ("4", "", ""),
    ]
    assert " ".join(study.fate_table()) == "language kind status reason tip family glottocode name value"
    assert str(tmp_path) not in repr((study.source, study.notes, study.hashes, study.fates))


def test_a_language_with_every_state_is_said_to_count_as_missing():
    study = on_tree(TREE, dataset(HEADER + ROWS + "3,t,x,\n3,t,é,\n"))
    assert "Taken as missing, for having every state of t: 1 language." in study.notes
