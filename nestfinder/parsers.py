"""Parsers for what a user types or passes as an option. A ValueError says what it must be."""

import math
import os
from collections.abc import Callable, Mapping
from datetime import date, datetime
from numbers import Integral, Real
from pathlib import Path
from typing import Any

Parser = Callable[[Any], Any]

_ANSWERS = dict.fromkeys(["true", "yes", "on", "1"], True)
_ANSWERS |= dict.fromkeys(["false", "no", "off", "0", ""], False)


def number(least: float, most: float, *, whole: bool = False) -> Parser:
    """A parser for a number within limits."""

    def parse(value: Any) -> float:
        try:
            found = float(value) if isinstance(value, str | Real) else math.nan
        except ValueError:
            found = math.nan
        if not least <= found <= most or (whole and found % 1) or isinstance(value, bool):
            kind = "whole number" if whole else "number"
            raise ValueError(f"a {kind} from {least:,} to {most:,}")
        return int(found) if whole else found

    return parse


def one_of(*choices: str) -> Parser:
    """A parser for a word from a list."""

    def parse(value: Any) -> str:
        if (word := str(value).strip().lower()) not in choices:
            raise ValueError("one of " + ", ".join(choices))
        return word

    return parse


def words(value: Any) -> tuple[str, ...]:
    """One text or several."""
    return (str(value),) if isinstance(value, str | Integral) else tuple(map(str, value))


def pairs(value: Any) -> tuple[tuple[str, str], ...]:
    """Pairs from a mapping, from `NAME=VALUE` texts, or from pairs."""
    if isinstance(value, Mapping):
        return tuple(
            (str(name), str(one))
            for name, given in value.items()
            for one in (given if isinstance(given, list | tuple) else [given])
        )
    items = [value] if isinstance(value, str) else value
    pairs = [item.split("=", 1) if isinstance(item, str) else item for item in items]
    if any(len(pair) != 2 for pair in pairs):
        raise ValueError("written as NAME=VALUE")
    return tuple((name.strip(), text.strip()) for name, text in pairs)


def day(value: Any) -> date:
    """A date, from a date or from ISO 8601."""
    try:
        return datetime.fromisoformat(str(value).strip()).date()
    except ValueError:
        raise ValueError("a date written as YYYY-MM-DD") from None


def position(value: Any) -> tuple[float, float]:
    """A latitude and a longitude, from a pair or from `LAT,LON`."""
    try:
        latitude, longitude = value.split(",") if isinstance(value, str) else value
        return number(-90, 90)(latitude), number(-180, 180)(longitude)
    except ValueError:
        raise ValueError("a latitude and a longitude in degrees, such as 50.85,4.35") from None


def switch(value: Any) -> bool:
    """True or False, also from the words that a settings file has for them.

    >>> switch("false"), switch("Yes"), switch(0)
    (False, True, False)
    """
    if (word := str(value).strip().lower()) not in _ANSWERS:
        raise ValueError("True or False")
    return _ANSWERS[word]


def path(value: str | os.PathLike[str]) -> Path:
    """A path, in which `~` is the home folder. A name that only starts with `~` stays as it is."""
    return Path(os.path.expanduser(value))  # noqa: PTH111 (Path's own method raises on such a name)


def paths(value: Any) -> tuple[Path, ...]:
    """One path or several."""
    return tuple(map(path, [value] if isinstance(value, str | os.PathLike) else value))


def path_or_data(value: Any) -> Any:
    """A path, or else a table or a geometry as it is."""
    return path(value) if isinstance(value, str | os.PathLike) else value
