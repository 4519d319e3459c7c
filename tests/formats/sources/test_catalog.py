"""The sources that are known by name."""

import re
from pathlib import Path

import pytest

from ursprache.core.errors import UrspracheError
from ursprache.formats.citations import reference
from ursprache.formats.sources.catalog import PHLOREST, PHYLOGENIES, SOURCES
from ursprache.formats.sources.downloads import obtain_phylogeny


def test_every_source_has_a_commit_a_citation_and_a_licence():
    for source in SOURCES:
        assert re.fullmatch("[0-9a-f]{40}", source.commit)
        assert reference(source.reference).licence.startswith("CC BY ")


def test_the_manual_lists_exactly_the_phylogenies():
    manual = (Path(__file__).parents[3] / "docs" / "sources.md").read_text(encoding="utf-8")
    listed = re.findall(r"`([a-z_]+\d{4})`", manual.partition("## Phylogenies")[2].partition("\n## ")[0])
    assert {PHLOREST + name for name in listed} == set(PHYLOGENIES)


@pytest.mark.parametrize(
    ("name", "folder"),
    [("lee2015", "phlorest-more/lee2015"), ("Lee2015", "phlorest/lee2015"), ("mine", "phlorest/mine")],
)
def test_a_phylogeny_on_disk_is_found(name, folder, tmp_path, monkeypatch):
    (tmp_path / folder).mkdir(parents=True)
    monkeypatch.setenv("URSPRACHE_DATA", str(tmp_path))
    assert obtain_phylogeny(name).samefile(tmp_path / folder)


def test_an_unknown_name_gets_the_nearest_and_the_way_to_use_any_other():
    with pytest.raises(UrspracheError, match=r"'zhang_et_al2019'.*give its folder to --trees"):
        obtain_phylogeny("zhang2019")
