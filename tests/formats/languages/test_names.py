"""Finding languages in Glottolog by what people call them."""

import pytest

from tests.formats.inputs import notes, study, table
from ursprache.formats.languages.glottolog import embedded_glottolog
from ursprache.formats.languages.usual_names import ISO_OF_NAME


@pytest.mark.parametrize(
    ("name", "family", "code"),
    [
        ("Mandarin", "", "mand1415"),
        ("old_church_slavonic", "", "chur1257"),
        ("Greek (Modern)", "", "mode1248"),
        ("Arabic, Egyptian", "", "egyp1253"),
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
