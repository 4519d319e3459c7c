"""References as text and as BibTeX."""

import pytest

from tests.formats.inputs import study
from ursprache.formats.citations import cite_dataset, reference
from ursprache.formats.cldf.reader import open_cldf
from ursprache.formats.sources.catalog import SOURCES
from ursprache.formats.sources.downloads import find_folder


@pytest.mark.parametrize(
    ("key", "start", "end"),
    [
        ("pagel1994", "Pagel, M. 1994. Detecting", "London B 255: 37–45. doi:10.1098/rspb.1994.0006"),
        (
            "wals",
            "Dryer, M. S. & Haspelmath, M. (eds.) 2013. The World",
            "Leipzig: Max Planck Institute for Evolutionary Anthropology.",
        ),
        ("grambank", "Skirgård, H. et al. 2023. Grambank", "sciadv.adg6175"),
        ("glottolog", "Hammarström, H., Forkel, R., Haspelmath, M. & Bank, S. n.d. Glottolog. ", "."),
    ],
)
def test_a_reference_reads_as_a_line_of_text(key, start, end):
    assert reference(key).text.startswith(start)
    assert reference(key).text.endswith(end)


def test_an_unknown_work_is_kept_whole_with_its_licence():
    work = cite_dataset("My data", "Trees & 100% more", "https://creativecommons.org/licenses/by-nc/4.0/")
    assert work.bibtex == "@misc{mydata,\n  note = {Trees \\& 100\\% more}\n}"
    assert (work.text, work.licence) == ("Trees & 100% more", "CC BY-NC 4.0")


def test_a_wrong_volume_in_a_dataset_is_corrected():
    work = cite_dataset("semitic", reference("kitchenetal2009").text.replace("276", "270"))
    assert "Society B 276: 2703–2710" in work.text
    assert "volume = {276}" in work.bibtex


def test_every_named_source_on_disk_asks_for_the_citation_and_licence_of_the_bibliography(shared_data):
    folders = {source.reference: find_folder(source.folder) for source in SOURCES}
    on_disk = {key: folder for key, folder in folders.items() if folder}
    assert len(on_disk) >= 21
    for key, folder in on_disk.items():
        assert open_cldf(folder, "").citations == (reference(key),)


def test_the_embedded_word_order_credits_its_sources_and_states_their_licences():
    works = study("uriel", families="Uralic", num_trees=1).citations
    assert [work.key for work in works] == ["urielplus", "littell2017", "wals", "glottolog"]
    assert works[0].licence == "CC BY-SA 4.0"
