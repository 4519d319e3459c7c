"""Finding languages by their own names and by those of their clades."""

from collections.abc import Mapping, Sequence

import numpy as np

from ursprache.core.arrays import Bools
from ursprache.core.clades import USUAL_NAMES
from ursprache.core.errors import UrspracheError, suggest
from ursprache.core.words import fold, split_names
from ursprache.formats.dataset import Dataset


class CladeIndex:
    """Everything that the languages of a dataset can be chosen or excluded by, folded.

    Attributes:
        spelling: How each folded name is written.
        clades: Each language's family, and Glottolog's clades above it.
        groups: The source's own groups above each language.
        names: Each language's label, name and Glottocode.
        aliases: The name that a code or another name stands for.
    """

    def __init__(self, dataset: Dataset) -> None:
        languages, glottolog = dataset.languages, dataset.glottolog
        clades = [(family, *above) for family, above in zip(languages.family, languages.lineage, strict=True)]
        labels = list(zip(languages.label, languages.name, languages.glottocode, strict=True))
        folded = {name: fold(name) for names in (*labels, *dataset.groups, *clades) for name in names if name}
        self.spelling = {key: name for name, key in folded.items()}
        self.clades, self.groups, self.names = (
            [tuple(folded[name] for name in names if name) for names in rows]
            for rows in (clades, dataset.groups, labels)
        )
        self.aliases = {code: languoid.name for code, languoid in glottolog.languoids.items()}
        self.aliases |= {iso: code for iso, code in glottolog.iso_codes.items() if code in folded}
        self.aliases |= USUAL_NAMES

    def chosen(self, texts: Sequence[str]) -> dict[str, str]:
        """Read ``--families`` as the folded name of each clade, with the family that it joins."""
        clades = {}
        known = {name for above in (*self.clades, *self.groups) for name in above}
        for text in split_names(texts, known):
            title, _, members = text.rpartition("=")
            for word in members.split("+") if title else [members]:
                name = self._resolve(word.strip(), "--families")
                if name not in known:
                    raise UrspracheError(f"--families {word!r} names a language, and no family or clade.")
                clades[name] = title.strip() or ("Bantu" if fold(word) == "bantu" else self.spelling[name])
        return clades

    def families(self, chosen: Mapping[str, str]) -> list[str]:
        """Return the family that each language joins by its smallest chosen clade, or nothing.

        Where the source has a family of the same name as Glottolog's, the source decides who is in it.
        """
        decided = {groups[0] for groups in self.groups if groups}
        in_glottolog = {name for clades in self.clades for name in clades} - decided
        families = []
        for clades, groups in zip(self.clades, self.groups, strict=True):
            above = [name for name in groups if name not in in_glottolog]
            above += [name for name in clades if name not in decided or not groups]
            families.append(next((chosen[name] for name in reversed(above) if name in chosen), ""))
        return families

    def rows(self, word: str) -> Bools:
        """Find the languages that have a name or lie in a clade of that name."""
        name = self._resolve(word, "--exclude")
        # The dialects of a language know it by its name, and not by its Glottocode.
        clade = fold(self.aliases.get(name, name))
        rows = zip(self.names, self.clades, self.groups, strict=True)
        return np.array(
            [name in names + clades + groups or clade in clades for names, clades, groups in rows]
        )

    def _resolve(self, word: str, option: str) -> str:
        """Return the folded name that a word stands for."""
        name = fold(word)
        name = name if name in self.spelling else fold(self.aliases.get(name, word))
        if name not in self.spelling:
            hint = suggest(word, self.spelling.values())
            raise UrspracheError(f"{option} {word!r} names nothing in the data.{hint}")
        return name
