"""A release of Glottolog that the user names."""

from pathlib import Path

from ursprache.core.errors import UrspracheError
from ursprache.formats.citations import GLOTTOLOG
from ursprache.formats.cldf.reader import open_cldf
from ursprache.formats.languages.glottolog import Glottolog, Languoid, embedded_glottolog
from ursprache.formats.sources.catalog import CLASSIFICATIONS
from ursprache.formats.sources.downloads import obtain
from ursprache.formats.text import digest
from ursprache.formats.trees.newick import parse_newick
from ursprache.formats.trees.reader import tree_entries

_COLUMNS = ("id", "name", "latitude", "longitude", "iso", "Level", "Family_ID", "Language_ID")


def load_glottolog(release: str | None) -> Glottolog:
    """Read Glottolog's CLDF dataset, given by name or path, or else the embedded table."""
    if release is None:
        return embedded_glottolog()
    path = obtain(CLASSIFICATIONS[release]) if release in CLASSIFICATIONS else Path(release).expanduser()
    cldf = open_cldf(path, "LanguageTable") if path.exists() else None
    if cldf is None or not (classification := cldf.folder / "classification.nex").is_file():
        raise UrspracheError(
            f"--glottolog {release} is no CLDF release of Glottolog with a classification.nex. "
            f"Give the folder of one, or {', '.join(CLASSIFICATIONS)}."
        )
    table = cldf.table("LanguageTable")
    rows = table.rows(*_COLUMNS)
    names = {code: name.replace(", ", " ") for code, name, *_ in rows}
    above = {code: language or family for code, *_, family, language in rows}
    for entry in tree_entries(classification):
        parent, _, labels = parse_newick(entry.statement, entry.start, classification.name)
        above |= {label: labels[node] for label, node in zip(labels[:-1], parent.tolist(), strict=False)}
    languoids, iso_codes, language_of = {}, {}, {}
    for code, name, latitude, longitude, iso, level, _, language in rows:
        clades, clade = {}, above[code]
        while clade in names and clade not in clades:
            clades[clade], clade = names[clade], above[clade]
        languoids[code] = Languoid(code, name, latitude, longitude, ", ".join(reversed(clades.values())))
        if iso:
            iso_codes[iso] = code
        if level != "family":
            language_of[code] = language or code
    citation = next(iter(cldf.citations), GLOTTOLOG)
    hashes = {cldf.name: digest(table.path, classification)}
    return Glottolog(languoids, iso_codes, language_of, citation, hashes)
