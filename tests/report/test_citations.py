"""References become BibTeX that can be cited by author and year."""

import json

import pytest

import ursprache
from ursprache.formats.citations import cite


@pytest.mark.parametrize(
    ("names", "field"),
    [
        ("Gray RD, Drummond AJ, & List J- M", "author = {Gray, R. D. and Drummond, A. J. and List, J.-M.}"),
        ("Gray, Russell & List, Mattis.", "author = {Gray, Russell and List, Mattis}"),
        (
            "Gray, R. D., Drummond, A. & List, J.-M.",
            "author = {Gray, R. D. and Drummond, A. and List, J.-M.}",
        ),
        ("Gray, R. et al.", "author = {Gray, R. and others}"),
        ("Gray, Russell D. (ed.)", "editor = {Gray, Russell D.}"),
    ],
)
def test_each_style_of_names(names, field):
    lines = cite("key", f"{names} 2009. Trees & 100% more. A Journal 5.1.").bibtex.split(",\n  ")
    assert lines[1:] == [
        field,
        "year = {2009}",
        r"title = {{Trees \& 100\% more}}",
        ("publisher" if "editor" in field else "howpublished") + " = {A Journal 5.1}\n}",
    ]


@pytest.mark.parametrize("text", ["Our field notes", "Collected in 2009. Unpublished. Ask us."])
def test_other_text_is_kept_whole(text):
    assert cite("My data", text).bibtex == f"@misc{{mydata,\n  note = {{{text}}}\n}}"


def test_every_published_phylogeny_gets_its_authors(shared):
    files = list(shared.glob("data/phlorest/*/cldf/*-metadata.json"))
    assert len(files) == 10
    for file in files:
        entry = cite("key", json.loads(file.read_text(encoding="utf-8"))["dc:bibliographicCitation"]).bibtex
        name = file.parts[-3]
        assert f"author = {{{name.split('_')[0].capitalize()}, " in entry
        assert f"year = {{{name[-4:]}}}" in entry


def test_only_the_source_of_the_trait_is_cited(fixed):
    assert [work.key for work in fixed.study.citations] == ["urielplus", "wals", "glottolog"]
    assert all("year = " in work.bibtex for work in fixed.study.citations)


def test_grambank_is_cited_as_published(shared_data):
    plan = ursprache.fit(data="grambank", trait="GB020", families="Uralic", num_trees=1, dry_run=True)
    assert plan.study.citations[0].text.startswith("Skirgård, H. et al. 2023.")
