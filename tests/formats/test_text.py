"""Decoding: names of languages come back as they were written."""

import csv
import gzip
import lzma
from pathlib import Path

import pytest

from tests.formats.inputs import write
from ursprache.core.errors import UrspracheError
from ursprache.formats import text
from ursprache.formats.text import read_text


def decode(content):
    return read_text(Path(write("table.csv", content)))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_each_accented_name_of_wals_survives_alone_in_a_short_file(shared_data, encoding):
    with (shared_data / "wals-2020.4/cldf/languages.csv").open(encoding="utf-8") as file:
        names = [row["Name"] for row in csv.DictReader(file) if not row["Name"].isascii()]
    names = [name for name in names if name.encode(encoding, "replace").decode(encoding) == name]
    assert len(names) > 100
    for name in names:
        table = f"language,order\n{name},SOV\n"
        assert decode(table.encode(encoding)) == table


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_only_accent_may_come_at_the_end_of_a_long_file(encoding):
    table = "English,SVO\n" * 30_000 + "SOV,Nivaclé"
    assert decode(table.encode(encoding)) == table


@pytest.mark.parametrize(("suffix", "compress"), [(".gz", gzip.compress), (".xz", lzma.compress)])
def test_compressed_files_are_read_unless_cut_short(tmp_path, suffix, compress):
    path = tmp_path / f"table.csv{suffix}"
    path.write_bytes(compress("Wichí,SVO\r\n".encode("cp1252")))
    assert read_text(path) == "Wichí,SVO\r\n"
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(UrspracheError, match="Cannot read"):
        read_text(path)


def test_binary_and_oversized_files_are_refused(tmp_path, monkeypatch):
    with pytest.raises(UrspracheError, match="is not text"):
        decode(bytes(range(256)))
    monkeypatch.setattr(text, "MAX_BYTES", 1000)
    (tmp_path / "large.gz").write_bytes(gzip.compress(b"a,b\n" * 1000))
    with pytest.raises(UrspracheError, match="limit"):
        read_text(tmp_path / "large.gz")
