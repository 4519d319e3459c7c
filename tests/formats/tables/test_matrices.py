"""The FORMAT command of NEXUS matrices."""

import pytest

from tests.formats.inputs import refused, table, values

MATRIX = """#NEXUS
begin taxa; dimensions ntax=3; taxlabels Ket Ainu 'Old Turkic'; end;
begin characters; dimensions nchar=2; format {};
charstatelabels 1 name / low mid high, 2 adjective / AN NA;
matrix
{};
end;
"""


@pytest.mark.parametrize(
    ("settings", "rows"),
    [
        ('symbols="0~2"', "Ket 21 Ainu {0~1}0 'Old Turkic' 0?"),
        ('symbols="a b c" missing=X', "Ket Cb Ainu (A B)a 'Old Turkic' ax"),
        ('respectcase symbols="aAb" gap=B', "Ket bA Ainu (aA)a 'Old Turkic' aB"),
        ('equate="E={01} u=? H=2"', "Ket H1 Ainu E0 'Old Turkic' 0u"),
        ("matchchar=.", "'Old Turkic' 0? Ket 21 Ainu {01}0"),
        ("nolabels", "21 {01}0 0?"),
        ("nolabels interleave", "2\n{01}\n0\n\n1\n0\n?"),
        ("transpose", "name 2{01}0 adjective 10?"),
        ("transpose nolabels", "2{01}0 10?"),
        ("transpose interleave=yes", "name 2{01}\nadjective 10\nname 0\nadjective ?"),
        ("tokens", "Ket high NA Ainu (low mid) AN 'Old Turkic' 0 ?"),
        ("notokens items=(states) statesformat=individuals", "Ket (22)1 Ainu (0 0 1)0 'Old Turkic' 0-"),
    ],
)
def test_every_format_gives_the_same_values(settings, rows):
    dataset = table(MATRIX.format(settings, rows), "data.nex")
    assert values(dataset, "name") == {"Ket": "high", "Ainu": "low|mid", "Old Turkic": "low"}
    assert values(dataset, "adjective") == {"Ket": "NA", "Ainu": "AN", "Old Turkic": "?"}


def test_the_matching_sign_repeats_the_first_row():
    dataset = table(MATRIX.format("matchchar=.", "Ket 21 Ainu .0 Nivkh 0."), "data.nex")
    assert values(dataset, "name") == {"Ket": "high", "Ainu": "high", "Nivkh": "low"}


@pytest.mark.parametrize("settings", ["datatype=continuous", "statesformat=frequency", "statesformat=count"])
def test_what_is_not_discrete_is_refused(settings):
    with refused(settings.upper()):
        table(MATRIX.format(settings, "Ket 1 2"), "data.nex")
