"""The embedded data: WALS and Grambank as URIEL+ has them."""

import functools
import json
from collections.abc import Sequence

import numpy as np

from ursprache.core.arrays import Ints
from ursprache.core.trait import Trait
from ursprache.formats.citations import reference
from ursprache.formats.dataset import Column, Dataset
from ursprache.formats.languages.glottolog import Glottolog, embedded_file, embedded_glottolog, embedded_rows
from ursprache.formats.languages.placing import Record, place
from ursprache.formats.tables.cells import WORD_ORDERS
from ursprache.formats.text import digest

GRAMBANK_PREFIX = "GB_"
_FEATURES = "original_uriel/features.npz"
# URIEL copies a WALS language's values to a second ISO code, mostly its macrolanguage. These are the copies.
COPIES = (
    "aym aze bal bik bos bua den din fas ggo grb grn hai kau kok kpe kur mlg mwr nob orm pus rom sqi srd swa "
    "syr uzb zha zza"
)
# The ISO codes, mostly of macrolanguages, for which the embedded Glottolog has no name.
_NAMES = {
    "ara": "Arabic", "est": "Estonian", "gba": "Gbaya", "hmn": "Hmong", "iku": "Inuktitut", "kon": "Kongo",
    "leg": "Lengua", "luy": "Luyia", "man": "Mandingo", "msa": "Malay", "ngo": "Ngoni", "oji": "Ojibwa",
    "ori": "Oriya", "que": "Quechua", "wra": "Warapu", "zho": "Chinese",
}  # fmt: skip


def read_uriel(glottolog: Glottolog) -> Dataset:
    """Read word order and every flag. A language's label is its Glottocode, or failing that its ISO code."""
    iso_codes, wals_names, wals = _wals_flags()
    header, *grambank = embedded_rows("grambank_data")
    code_of = embedded_glottolog().iso_codes
    records: dict[str, Record] = {}
    for iso in iso_codes:
        code = code_of.get(iso, "")
        label = iso if not code or code in records else code
        records[label] = Record(label, _NAMES.get(iso, ""), code, iso)
    wals_labels = list(records)
    for code, *_ in grambank:
        records.setdefault(code, Record(code, glottocode=code))
    row_of = {label: row for row, label in enumerate(sorted(records))}
    wals_rows = np.array([row_of[label] for label in wals_labels])
    grambank_rows = np.array([row_of[row[0]] for row in grambank])

    def word_order() -> Trait:
        allowed = np.ones((len(row_of), len(WORD_ORDERS)), dtype=bool)
        flags = wals[:, [wals_names.index(f"S_{order}") for order in WORD_ORDERS]] == 1
        allowed[wals_rows] = flags | ~flags.any(axis=1, keepdims=True)
        return Trait("word_order", "Word order", WORD_ORDERS, allowed)

    def flag(key: str, name: str, position: int) -> Trait:
        from_grambank = key.startswith(GRAMBANK_PREFIX)
        values = np.full(len(row_of), -1)
        values[grambank_rows if from_grambank else wals_rows] = (
            [int(row[position]) for row in grambank] if from_grambank else wals[:, position]
        )
        return Trait(key, name, ("absent", "present"), np.column_stack([values != 1, values != 0]))

    wals_works, grambank_works = (reference("littell2017"), reference("wals")), (reference("grambank"),)
    columns = {"word_order": Column("Word order", word_order, citations=wals_works)}
    for position, key in enumerate(wals_names):
        name = f"{_spelled_out(key)} (WALS)"
        columns[key] = Column(name, functools.partial(flag, key, name, position), citations=wals_works)
    titles = _grambank_titles()
    for position, title in enumerate(header[1:], 1):
        key, name = GRAMBANK_PREFIX + title, titles[title]
        columns[key] = Column(name, functools.partial(flag, key, name, position), citations=grambank_works)
    return Dataset(
        "uriel",
        place([records[label] for label in row_of], glottolog),
        columns,
        glottolog,
        groups=(("", "", ""),) * len(row_of),
        is_database=True,
        default_trait="word_order",
        citations=(reference("urielplus"),),
        hashes={"uriel": digest(embedded_file(_FEATURES), embedded_file("urielplus_csvs/grambank_data.csv"))},
    )


@functools.cache
def _wals_flags() -> tuple[Sequence[str], list[str], Ints]:
    """Return the ISO codes and the flags that WALS has any value for, and those values, -1 being none."""
    with np.load(embedded_file(_FEATURES)) as file:
        values = file["data"][:, :, file["sources"].tolist().index("WALS")].astype(np.int8)
        languages = (values >= 0).any(axis=1) & ~np.isin(file["langs"], COPIES.split())
        flags = (values >= 0).any(axis=0)
        return file["langs"][languages].tolist(), file["feats"][flags].tolist(), values[languages][:, flags]


@functools.cache
def _grambank_titles() -> dict[str, str]:
    """Title each flag by Grambank's own question, unless URIEL+ split the answers or joined several questions."""
    titles = {}
    for mapping in json.loads(embedded_file("urielplus_csvs/feature_mappings.json").read_bytes()):
        if mapping["database"] == "GRAMBANK":
            features = mapping["source_features"]
            ids = ", ".join(feature["id"] for feature in features)
            for flag in mapping["bundled_columns"]:
                title = features[0]["name"] if mapping["relationship"] == "direct" else _spelled_out(flag)
                titles[flag] = f"{title} (Grambank {ids})"
    return titles


def _spelled_out(flag: str) -> str:
    """Turn ``S_CASE_SUFFIX`` into ``Case suffix``. An order such as SOV stays in capitals."""
    words = flag[2:].replace("_", " ")
    return words if len(words) == 3 else words.capitalize()
