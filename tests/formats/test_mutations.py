"""Whatever is done to a file, it is either read soundly or refused with the package's own error."""

import contextlib
import gzip
import io
import zipfile

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.formats.inputs import STATES, TREE, write
from tests.formats.tables.test_tables import CLEAN, MATRIX, SAVED, as_cldf, as_workbook
from tests.formats.trees.test_tree_files import SPELLINGS, zipped
from ursprache.core.data_options import DataOptions
from ursprache.core.errors import UrspracheError
from ursprache.study.prepare import prepare

PIECES = [bytes([sign]) for sign in b"()[]{},:;'\"=|-?#/.0 \t\r\n\0\xff"] + [
    word.encode() for word in ("1e308", "nan", "inf", "null", "é", "²", "A", "tree", "translate", "language")
]
EDITS = st.lists(
    st.tuples(st.integers(0, 9999), st.sampled_from([0, 0, 1, 1, 2, 5, 30]), st.sampled_from([b"", *PIECES])),
    min_size=1,
    max_size=4,
)
TREES = [SPELLINGS[way].encode() for way in ("plain", "comments", "keys with gaps", "numbered taxa")]
TABLES = [
    CLEAN,
    SAVED["decimal commas"],
    "language,family,genus,years_ago,t\nA,One,G,0,x\nB,One,G,500,y\nC,Two,,,x|y\n",
    "English\t0\t1\rDutch\t1\t-\rHindi\t01\t0\r",
    MATRIX.format("", "Irish 21\n'Old English' {01}0\nHindi 0?"),
]
many = settings(max_examples=200, suppress_health_check=[HealthCheck.function_scoped_fixture])
few = settings(many, max_examples=50)


def mutated(content, edits):
    for place, removed, piece in edits:
        at = place % (len(content) + 1)
        content = content[:at] + piece + content[at + removed :]
    return content


def check(**options):
    with contextlib.suppress(UrspracheError):
        study = prepare(DataOptions(num_trees=2, **options), 1, every_trait=True)
        for forest in study.trees.forests:
            assert sorted(forest.language[forest.tips]) == list(range(len(study.languages)))
            assert ((forest.parent > np.arange(len(forest))) | (forest.parent == -1)).all()
            assert np.isfinite(forest.depth).all()
            assert (forest.time >= 0).all()
        assert all(trait.allowed.any(axis=1).all() for trait in study.traits if trait.states)


@many
@given(st.sampled_from([*TREES, TREE.encode() * 2]), st.sampled_from(["millennia", "substitutions"]), EDITS)
def test_trees(content, unit, edits):
    check(data=STATES, trees=write("tree.nwk", mutated(content, edits)), unit=unit)


@few
@given(st.sampled_from([gzip.compress(TREES[2], mtime=0), zipped(TREES[2])]), EDITS)
def test_packed_trees(content, edits):
    check(data=STATES, trees=write("tree.zip", mutated(content, edits)), unit="millennia")


@many
@given(st.sampled_from(TABLES), EDITS)
def test_tables(content, edits):
    check(data=write("table.txt", mutated(content.encode(), edits)))


@pytest.fixture
def cldf_files(tmp_path):
    return {path: path.read_bytes() for path in sorted((tmp_path / as_cldf()).iterdir())}


@many
@given(number=st.integers(0, 2), edits=EDITS)
def test_cldf(cldf_files, number, edits):
    for position, (path, content) in enumerate(cldf_files.items()):
        write(path, mutated(content, edits) if position == number else content)
    check(data="survey")


@pytest.fixture
def workbook_parts():
    with zipfile.ZipFile(as_workbook()) as book:
        return {name: book.read(name) for name in book.namelist()}


@few
@given(part=st.sampled_from(["xl/workbook.xml", "xl/worksheets/sheet2.xml"]), edits=EDITS)
def test_workbooks(workbook_parts, part, edits):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as book:
        for name, content in workbook_parts.items():
            book.writestr(name, mutated(content, edits) if name == part else content)
    check(data=write("table.xlsx", buffer.getvalue()))
