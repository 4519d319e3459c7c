"""The published datasets that are known by name."""

from typing import NamedTuple

PHLOREST = "phlorest:"


class Source(NamedTuple):
    """A CLDF dataset on GitHub: its folder on disk, its repository and commit, and what it holds."""

    folder: str
    repository: str
    commit: str
    about: str


def _phylogeny(name: str, commit: str, about: str) -> tuple[str, Source]:
    return PHLOREST + name, Source(f"phlorest/{name}", f"phlorest/{name}", commit, about)


DATABASES = {
    "wals": Source(
        "wals-2020.4",
        "cldf-datasets/wals",
        "3a9efd69074e1ced1da69e31b9aebfd55006eb70",
        "The World Atlas of Language Structures, 2020.4",
    ),
    "wals-2011": Source(
        "wals-2011",
        "cldf-datasets/wals",
        "ef7134b87c14ac79e6d7db952f356f59afa4e237",
        "The World Atlas of Language Structures, 2011",
    ),
    "grambank": Source(
        "grambank-1.0.3", "grambank/grambank", "7ae000cf740f93cdb3e4ec67010668d6795337a9", "Grambank 1.0.3"
    ),
}
CLASSIFICATIONS = {
    "glottolog-5.1": Source(
        "glottolog-5.1",
        "glottolog/glottolog-cldf",
        "b6d3ea20a1a305a94b1e8a1198943f26b7bd2756",
        "Glottolog 5.1",
    )
}
PHYLOGENIES = dict(
    [
        _phylogeny("bouckaert_et_al2012", "81dcfe9e07ee98fc0b91eb64d8755596724c8df0", "Indo-European"),
        _phylogeny("bouckaert_et_al2018", "175d6c01fb74dbebaf1c19f4cb1a08c3d73f1558", "Pama-Nyungan"),
        _phylogeny("chang_et_al2015", "1e38fa16237c5e09a3c3b1fbf5e2be62b83c4213", "Indo-European"),
        _phylogeny("dunn_et_al2011", "cc21b80bc726b371ddf98844631e2a74b6724187", "Uto-Aztecan, undated"),
        _phylogeny("gray_et_al2009", "958d17b989a30eb66622722635c6231d245283d3", "Austronesian"),
        _phylogeny("grollemund_et_al2015", "3dcd4095e74a2bef3dda1bc536252acd05cbf21d", "Bantu"),
        _phylogeny("honkola_et_al2013", "f8c2cea19edf186da42944b350c046a51a58092f", "Uralic"),
        _phylogeny("kitchen_et_al2009", "05259066fcb272d74b127e0c828a9ed44f07e24b", "Semitic"),
        _phylogeny("kolipakam_et_al2018", "82af955481d780f3f53a22e00fe55fd41877d99d", "Dravidian"),
        _phylogeny("sagart_et_al2019", "9ca5ada2d02bd6bedebe689777497d40870f3f85", "Sino-Tibetan"),
    ]
)

# The true unit of the phylogenies whose metadata states a wrong one, by repository.
TRUE_UNITS = {"phlorest/grollemund_et_al2015": "years"}
