"""Finding languages in Glottolog by what people call them."""

import pandas as pd
import pytest

from tests.formats.inputs import notes, refused, study, table
from ursprache.formats.languages.glottolog import PSEUDO_FAMILIES, embedded_glottolog
from ursprache.formats.languages.history import undated_notes
from ursprache.formats.languages.usual_names import ISO_OF_NAME


@pytest.mark.parametrize(
    ("name", "family", "code"),
    [
        ("Mandarin", "", "mand1415"),
        ("old_church_slavonic", "", "chur1257"),
        ("Greek (Modern)", "", "mode1248"),
        ("Arabic, Egyptian", "", "egyp1253"),
        ("EnglishOld", "", "olde1238"),
        ("Armenian_Western", "", "homs1234"),
        ("Malay", "", "stan1306"),
        ("Bangla", "", "beng1280"),
        ("Bangla", "Indo-European", "beng1280"),
        ("Mandarin", "Uralic", ""),
        ("Tonga", "", ""),
    ],
)
def test_a_name_finds_the_language_that_is_meant_or_none(name, family, code):
    assert embedded_glottolog().code_of_name(name, family) == code


def test_every_usual_name_leads_to_a_language():
    glottolog = embedded_glottolog()
    assert [name for name in ISO_OF_NAME if glottolog.code_of_name(name) not in glottolog.language_of] == []


def test_varieties_of_ancient_languages_are_ancient_unless_the_table_says_otherwise():
    dataset = table("language,years_ago,t\nLatin,1500,x\nOld Irish,,y\nWelsh,,x\n")
    assert dataset.languages.years_ago.tolist() == [1500, 1200, 0]


def test_a_misspelt_name_is_listed_with_the_nearest():
    found = study({"English": "x", "Dutch": "y", "Hungaryan": "x"}, num_trees=1)
    assert "is called Hungaryan (near Hungarian). Add a glottocode" in notes(found)


def families(content):
    languages = table(content).languages
    return dict(zip(languages.label, languages.family, strict=True))


def test_coordinates_or_a_family_settle_a_namesake_and_else_the_user_is_asked():
    placed = families("language,lat,lon,t\nBai,26,100,x\nAinu,43,143,y\nIka,10.7,-73.8,x\nSpanish,19,-99,y\n")
    assert placed == {"Bai": "Sino-Tibetan", "Ainu": "Ainu", "Ika": "", "Spanish": "Indo-European"}
    assert table("language,family,t\nAinu,Turkic,x\n").languages.lineage[0][0] == "Turkic"
    doubtful, unsettled = table("language,t\nTonga,x\nBai,y\nPolish,x\n").notes
    assert "share: Bai (Atlantic-Congo)." in doubtful
    assert "Tonga (Atlantic-Congo or " in unsettled


@pytest.mark.parametrize("columns", [["Name"], ["Name", "Latitude", "Longitude"]])
def test_no_name_of_wals_lands_in_another_family_unannounced(shared_data, columns):
    wals = pd.read_csv(shared_data / "wals-2020.4/cldf/languages.csv", keep_default_na=False)
    known = embedded_glottolog().languoids
    wals = wals[wals["Glottocode"].isin(known) & ~wals["Name"].str.casefold().duplicated(keep=False)]
    right = {name: known[code].family for name, code in zip(wals["Name"], wals["Glottocode"], strict=True)}
    dataset = table(wals[columns].to_csv(index=False))
    placed = dict(zip(dataset.languages.label, dataset.languages.family, strict=True))
    # A language without a family by descent gets no tree, and is listed as dropped.
    placed = {name: family for name, family in placed.items() if family and family not in PSEUDO_FAMILIES}
    unannounced = [name for name, family in placed.items() if f" {name} ({family})" not in dataset.notes[0]]
    assert len(unannounced) > 1000
    assert [name for name in unannounced if right[name] not in {placed[name], *PSEUDO_FAMILIES}] == []


def test_every_dialect_is_in_the_family_of_its_language():
    glottolog = embedded_glottolog()
    known = glottolog.languoids
    pairs = {
        (known[code].family, known[language].family)
        for code, language in glottolog.language_of.items()
        if code in known and language in known
    }
    assert {pair for pair in pairs if len(set(pair) - PSEUDO_FAMILIES) > 1} == set()
    assert set(families("language,t\nChorote,x\nMaca,y\nWichi,x\n").values()) == {"Mataguayan"}


def test_placeholders_are_no_families():
    rows = "Ket,unknown,x\nFinnish,n/a,y\nZuni,Isolate (USA),x\nKutenai,Isolate (USA),y\n"
    assert list(families(f"language,family,t\n{rows}").values()) == ["Uralic", "Yeniseian", "Kutenai", "Zuni"]


def test_a_family_typed_once_holds_for_its_group_if_glottolog_agrees():
    content = "family,language,t\nSlavic,Polish,x\n,Czech,y\nFinnic,Finnish,x\n,Estonian,y\n"
    assert list(families(content).values()) == ["Slavic", "Finnic", "Finnic", "Slavic"]
    with refused("gives Turkish no family. Is it Finnic"):
        table(content + ",Turkish,x\n")
    assert families(content + "?,Turkish,x\n")["Turkish"] == "Turkic"


def test_languages_of_the_past_without_a_date_are_named():
    content = (
        "language,years_ago,t\nLemnian,,x\nOld Elvish,,y\nOld Orkish,900,x\nLydian,,y\nMiddle Watut,,x\n"
    )
    assert "spoken today: Lemnian, Old Elvish. " in undated_notes(table(content).languages)[0]


def test_an_abbreviation_that_is_the_iso_code_of_a_stranger_is_announced():
    labels = ["fin", "ekk", "hun", "udm", "myv", "sme", "vot", "kom2", "man2", "liv", "vep", "kar2"]
    rows = "".join(f"{label},x\n" for label in [*labels, "mns", "kca", "apc"])
    assert "may share: apc (Afro-Asiatic). " in table(f"language,t\n{rows}").notes[0]
