"""Column names and words from vocabulary.toml, and each source's layout from sources.toml."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any


def _load(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))


_DATA = _load("vocabulary.toml")
ROLES = tuple(_DATA["columns"]["en"])
UNKNOWN = "unknown"

_PUNCTUATION = re.compile(r"(?!^-\d)[^\w?]|_")
_NOT_IN_PATTERNS = re.compile(r"[^\w*(|)]|_")


def plain(text: str) -> str:
    """Text with no stray case or spaces, and 12.0 as 12."""
    text = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", text) if text.endswith("0") else text


@lru_cache(maxsize=2**14)
def fold(text: str) -> str:
    """Text with no accents or punctuation either, but for the marks that change its sense.

    >>> fold(" Confirmé. "), fold("confirmed?"), fold("-1.0")
    ('confirme', 'confirmed?', '-1')
    """
    return _PUNCTUATION.sub("", unicodedata.normalize("NFKD", plain(text)))


class Names:
    """A list from the vocabulary: whole names, and patterns.

    >>> names = Names("date, ~when, (day|date) of *")
    >>> names.whole, names.pattern_rank("dayofvisit"), "today" in names
    ({'date': 0, 'when': 1}, 0, False)
    """

    def __init__(self, entries: str) -> None:
        listed = [entry.strip() for entry in entries.split(",") if entry.strip()]
        self._patterns = [entry for entry in listed if re.search(r"[*|{]", entry)]
        whole = [entry for entry in listed if entry not in self._patterns]
        #: Each folded name's place in the list.
        self.whole = {key: rank for rank, key in enumerate(dict.fromkeys(map(fold, whole)))}
        #: The names that alone show what a column holds.
        self.certain = {fold(entry) for entry in whole if entry[0] != "~"}

    def __contains__(self, key: str) -> bool:
        return key in self.whole or self.pattern_rank(key) is not None

    def pattern_rank(self, key: str) -> int | None:
        """The place of the first pattern that a folded text matches, if any."""
        found = self._expression.fullmatch(key)
        return found.lastindex - 1 if found and found.lastindex else None

    @cached_property
    def _expression(self) -> re.Pattern[str]:
        texts = (
            unicodedata.normalize("NFKD", p.format_map(_DATA["terms"])) for p in self._patterns
        )
        folded = (_NOT_IN_PATTERNS.sub("", text.lower()) for text in texts)
        groups = (f"({text.replace('(', '(?:').replace('*', '.*')})" for text in folded)
        return re.compile("|".join(groups))


names = cache(Names)


@dataclass(frozen=True)
class Source:
    """A system whose exports are known. sources.toml explains the fields."""

    name: str = ""
    signs: list[str] = field(default_factory=list)
    columns: Mapping[str, str] = field(default_factory=dict)
    words: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    ignore: str = ""
    prefix: str = ""
    optional_columns: bool = False
    holds: str | None = None
    species: str | None = None
    date_order: str | None = None
    own_ids: bool = False
    link: str | None = None
    origin: str | None = None

    def meaning(self, text: str, *topics: str) -> str:
        """What a cell means in this source's own words, or else in the vocabulary."""
        for topic in topics:
            for sense, listed in self.words.get(topic, {}).items():
                if fold(text) in names(listed):
                    return sense
        return meaning(text, *topics)


SOURCES = tuple(Source(name, **facts) for name, facts in _load("sources.toml").items())


def source_of(headers: Iterable[str]) -> Source:
    """The first source whose exports have these columns, or one with no name."""
    keys = {fold(header) for header in headers}
    for source in SOURCES:
        for signs in source.signs:
            if all((fold(sign) in keys) != ("!" in sign) for sign in signs.split(",")):
                return source
    return Source()


def header_keys(header: str) -> tuple[str, str]:
    """A column's name, folded: whole, then with no dwc:, question number or unit in brackets."""
    bare = re.sub(r"^(dwc:|q?\d+[._) ])|[(\[].*[)\]]", "", plain(header))
    return fold(header).rstrip("?"), fold(bare).rstrip("?")


@cache
def column_names(role: str) -> Names:
    """What a role's column may be called, in any language."""
    return Names(",".join(table.get(role, "") for table in _DATA["columns"].values()))


@lru_cache(maxsize=2**12)
def roles_named(header: str) -> frozenset[str]:
    """The roles that have this whole name, and those of a position whose patterns it matches."""
    keys = header_keys(header)
    whole = {role for role in ROLES if not column_names(role).whole.keys().isdisjoint(keys)}
    axes = ("latitude", "longitude", "position", "x", "y")
    return frozenset(whole or (role for role in axes if keys[1] in column_names(role)))


def languages(headers: Iterable[str]) -> set[str]:
    """The languages other than English that these column names are in."""
    keys = {code: names(",".join(table.values())).whole for code, table in _DATA["columns"].items()}
    foreign = {header_keys(header)[1] for header in headers} - keys["en"].keys()
    return {code for code in keys if foreign.intersection(keys[code])}


@cache
def words(topic: str) -> dict[str, str]:
    """What each whole, folded word of a topic means."""
    senses = _DATA["words"][topic].items()
    return {key: sense for sense, listed in senses for key in names(listed).whole}


@lru_cache(maxsize=2**14)
def meaning(text: str, *topics: str) -> str:
    """What a cell means in the first of these topics that knows it, or `UNKNOWN`.

    >>> meaning("Goedgekeurd (met bewijs)", "status"), meaning("Not accepted", "status")
    ('confirmed', 'rejected')
    """
    key = fold(text)
    for topic in topics:
        if key in words(topic):
            return words(topic)[key]
        for sense, listed in _DATA["words"][topic].items():
            if key in names(listed):
                return sense
    return UNKNOWN
