"""The embedded data: WALS and Grambank as URIEL+ has them."""

import functools
from collections.abc import Sequence

import numpy as np

from ursprache.core.arrays import Ints
from ursprache.core.trait import Trait
from ursprache.formats.citations import GRAMBANK, URIEL, WALS
from ursprache.formats.dataset import Column, Dataset
from ursprache.formats.languages.glottolog import Glottolog, embedded_file, embedded_glottolog, embedded_rows
from ursprache.formats.languages.placing import Record, place
from ursprache.formats.tables.cells import WORD_ORDERS
from ursprache.formats.text import digest

GRAMBANK_PREFIX = "GB_"
_FEATURES = "original_uriel/features.npz"


def read_uriel(glottolog: Glottolog) -> Dataset:
    """Read word order and every flag. A language's label is its Glottocode, or failing that its ISO code."""
    iso_codes, wals_names, wals = _wals_flags()
    header, *grambank = embedded_rows("grambank_data")
    code_of = embedded_glottolog().iso_codes
    records: dict[str, Record] = {}
    for iso in iso_codes:
        code = code_of.get(iso, "")
        label = iso if not code or code in records else code
        records[label] = Record(label, glottocode=code, iso=iso)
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

    flags = [(name, _title(name, "WALS"), position) for position, name in enumerate(wals_names)]
    flags += [(GRAMBANK_PREFIX + name, _title(name, "Grambank"), i) for i, name in enumerate(header) if i]
    columns = {
        key: Column(
            name,
            functools.partial(flag, key, name, index),
            citations=(GRAMBANK if key.startswith(GRAMBANK_PREFIX) else WALS,),
        )
        for key, name, index in flags
    }
    return Dataset(
        "uriel",
        place([records[label] for label in row_of], glottolog),
        {"word_order": Column("Word order", word_order, citations=(WALS,)), **columns},
        glottolog,
        groups=(("", "", ""),) * len(row_of),
        is_database=True,
        default_trait="word_order",
        citations=(URIEL,),
        hashes={"uriel": digest(embedded_file(_FEATURES), embedded_file("urielplus_csvs/grambank_data.csv"))},
    )


@functools.cache
def _wals_flags() -> tuple[Sequence[str], list[str], Ints]:
    """Return the ISO codes and the flags that WALS has any value for, and those values, -1 being none."""
    with np.load(embedded_file(_FEATURES)) as file:
        values = file["data"][:, :, file["sources"].tolist().index("WALS")].astype(np.int8)
        languages, flags = (values >= 0).any(axis=1), (values >= 0).any(axis=0)
        return file["langs"][languages].tolist(), file["feats"][flags].tolist(), values[languages][:, flags]


def _title(flag: str, source: str) -> str:
    words = flag[2:].replace("_", " ")
    return f"{words if len(words) == 3 else words.capitalize()} ({source})"
