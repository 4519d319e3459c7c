"""A source of traits, whatever its format."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ursprache.core.arrays import Floats
from ursprache.core.errors import UrspracheError, choose
from ursprache.core.languages import Languages
from ursprache.core.study import Citation, Fate
from ursprache.core.trait import Trait
from ursprache.core.words import fold, listing
from ursprache.formats.languages.glottolog import Glottolog


class Column(NamedTuple):
    """A trait that is read when it is asked for.

    Attributes:
        name: A name to show to people.
        read: Returns the trait over all the dataset's languages.
        is_remark: Whether it looks like notes or sources, and so is a trait only when asked for by name.
        citations: Its own sources, where the dataset has several.
        numbers: Returns each language's number, or None if the column is not one of numbers.
    """

    name: str
    read: Callable[[], Trait]
    is_remark: bool = False
    citations: tuple[Citation, ...] = ()
    numbers: Callable[[], Floats | None] = lambda: None


@dataclass(frozen=True, eq=False)
class Dataset:
    """Languages and their traits.

    Attributes:
        name: A name to show to people.
        languages: Sorted by label. ``family`` is empty for a language that nothing places.
        columns: The traits, by ID.
        glottolog: The classification that placed the languages.
        groups: The source's own (family, subfamily, genus) of each language, as WALS has them.
        is_database: Whether this is a published database, whose languages without a value are of no
            interest. In users' own data they are predicted.
        has_families: Whether the user gave the families.
        default_trait: The ID of the trait to use when none is named.
        skipped: The rows that were merged into others or could not be used.
        notes: Sentences on how the file was read.
        language_column: The title of the column that named the languages.
        sheet: The sheet that was read, if the file is a workbook.
    """

    name: str
    languages: Languages
    columns: Mapping[str, Column]
    glottolog: Glottolog
    groups: tuple[tuple[str, str, str], ...]
    is_database: bool = False
    has_families: bool = False
    default_trait: str = ""
    skipped: tuple[Fate, ...] = ()
    notes: tuple[str, ...] = ()
    citations: tuple[Citation, ...] = ()
    hashes: Mapping[str, str] = field(default_factory=dict)
    language_column: str = ""
    sheet: str = ""

    @property
    def trait_ids(self) -> list[str]:
        """The IDs of all traits."""
        return [key for key, column in self.columns.items() if not column.is_remark]

    def trait_id(self, word: str | None = None) -> str:
        """Find a trait by its ID, its name or words that only its name has. By default the usual one."""
        if word is None:
            return self._default_id()
        if word in self.columns:
            return word
        wanted = fold(word)
        names = {key: column.name for key, column in self.columns.items()}
        matches = (
            [key for key in names if fold(key) == wanted]
            or [key for key, name in names.items() if fold(name) == wanted]
            or [key for key, name in names.items() if _has_words(name, word)]
            or [key for key in names if _has_words(key.replace("_", " "), word)]
        )
        if len(matches) == 1:
            return matches[0]
        if similar := matches or [key for key, name in names.items() if wanted in fold(name)]:
            offers = listing(key if key == names[key] else f"{key} ({names[key]})" for key in similar)
            raise UrspracheError(f"No one trait of {self.name} is called {word!r}. Give an ID: {offers}.")
        if word in self.languages.label:
            raise UrspracheError(f"{word!r} is a row of {self.name}. Give each language a row instead.")
        return choose(word, self.columns, "trait")

    def trait(self, word: str | None = None) -> Trait:
        """Read the trait with this ID or name, over all the languages."""
        return self.columns[self.trait_id(word)].read()

    def traits_of(self, languages: Languages, words: Sequence[str]) -> tuple[Trait, ...]:
        """Read traits for some of the languages, which are found by their labels."""
        row_of = {label: row for row, label in enumerate(self.languages.label)}
        rows = [row_of[label] for label in languages.label]
        return tuple(self.trait(word).take(rows) for word in words)

    def _default_id(self) -> str:
        ids = self.trait_ids
        if self.default_trait or len(ids) == 1:
            return self.default_trait or ids[0]
        if not ids:
            hint = f" If it is {listing(self.columns)}, name it with --trait." if self.columns else ""
            raise UrspracheError(f"{self.name} has no column with a trait.{hint}")
        raise UrspracheError(
            f"{self.name} has {len(ids):,} traits. Choose one with --trait: {listing(ids, 8)}. "
            "`ursprache data` lists and searches them."
        )


def _has_words(name: str, words: str) -> bool:
    """Tell whether the words stand in a name, whole and in a row."""
    return re.search(rf"(?<!\w){re.escape(words.strip())}(?!\w)", name, re.IGNORECASE) is not None
