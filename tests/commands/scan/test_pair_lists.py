import pandas as pd
import pytest

from ursprache import UrspracheError
from ursprache.formats.dataset import Column, Dataset
from ursprache.formats.languages.placing import place
from ursprache.formats.tables.pair_lists import read_pairs

NAMES = {"82A": "Subject and Verb", "83A": "Object and Verb", "85A": "Adposition, Noun", "86A": "Génitif"}
DATASET = Dataset("wals", place([], None), {key: Column(name, None) for key, name in NAMES.items()}, None, ())
PAIRS = [("82A", "83A"), ("85A", "86A")]


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "pairs.csv").write_bytes(text.encode(encoding))
    return read_pairs(tmp_path / "pairs.csv", DATASET)


@pytest.mark.parametrize(
    "text",
    [
        "82A,83A\n85A,86A",
        "82a ; 83a\r\n\r\n;\r\n85A;86A;\r\n",
        "\ufeff82A\t83A\r85A\t86A\r",
        "82A   83A\n85A 86A  # a remark\n",
        "82A 83A\n85A,86A\n",
        "My pairs\n\ntrait_a,trait_b,why\n82A,83A,Greenberg\n# 82A,86A\n85A,86A,\n",
        '"","a","b"\n"1","82A","83A"\n"2","85A","86A"\n',
        'Subject and verb,Object and Verb\n"Adposition, Noun",Génitif\n',
        "82A,Subject and Verb,83A,Object and Verb\n85A,86A\n83A,82A\n",
        '82A,83A,"unclosed\n85A,86A\n',
    ],
)
def test_files_as_people_save_them_give_the_same_pairs(tmp_path, text):
    assert read(tmp_path, text)[0] == PAIRS


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_other_encodings(tmp_path, encoding):
    assert read(tmp_path, "82A,83A\n85A,Génitif\n", encoding)[0] == PAIRS


def test_workbooks_frames_and_lists(tmp_path):
    frame = pd.DataFrame(PAIRS, columns=["first", "second"])
    frame.to_excel(tmp_path / "pairs.xlsx")
    for given in (tmp_path / "pairs.xlsx", frame, PAIRS, iter(PAIRS), ["82A,83A", "85A, 86A"]):
        assert read_pairs(given, DATASET)[0] == PAIRS


def test_what_is_passed_over_is_said(tmp_path):
    heading, repeat = read(tmp_path, "8ZA,8EA\n82A,83A\n83A,82A\n")[1]
    assert "8ZA, 8EA" in heading
    assert "1 repeat" in repeat


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("82A,83X\n85A,86A\n", "line 1: Unknown trait '83X'"),
        ("82A,83A\n\n1X,2X\n85A,86A\n", "line 3: Unknown trait '1X'"),
        ("1X,2X\n", "line 1: Unknown trait '1X'"),
        ("82A,83A\n85A,85a\n", "line 2 pairs a trait with itself"),
        ("82A,83A,85A\n", "line 1 names 3 traits"),
        ("82A\n83A\n", "line 1 names 1 trait"),
        ("\n# nothing\n", "holds no pair"),
    ],
)
def test_faults_are_named_with_their_line(tmp_path, text, message):
    with pytest.raises(UrspracheError, match=message):
        read(tmp_path, text)


def test_a_missing_file_and_a_damaged_workbook(tmp_path):
    with pytest.raises(UrspracheError, match="takes a file"):
        read_pairs("82A,83A", DATASET)
    (tmp_path / "pairs.xlsx").write_text("82A,83A")
    with pytest.raises(UrspracheError, match="as a workbook"):
        read_pairs("pairs.xlsx", DATASET)
