"""Columns of text to numbers and meanings, at a cost that follows their distinct values."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nestfinder.schema import Bools, Floats, Ints

_NOTHING = ["", "-", "--", "NA", "N/A", "#N/A", "NaN", "NaT", "Null", "<Null>", "<NA>", "\\N"]
_BLANKS = [form for word in _NOTHING for form in (word, word.lower(), word.upper())]
_NO_VALUES = pd.CategoricalDtype(pd.Index([], dtype="str"))
_PADDING = " \t\r\n\0\xa0\u202f\u200b\ufeff"
_HUGE = 1e30
_SIGNS = str.maketrans("\u2212\u2013\u2014", "---")

METRES = {"": 1.0, "m": 1.0, "km": 1000.0, "ft": 0.3048, "feet": 0.3048, "mi": 1609.344}
METRES |= dict.fromkeys(["meter", "meters", "metre", "metres", "mètres", "metros", "metri"], 1.0)


def tidy(cells: pd.Series) -> pd.Series:
    """Text cells without their padding, and missing where they only say that they are empty."""
    trimmed = pc.utf8_trim(pa.array(cells), _PADDING)
    if pc.any(empty := pc.is_in(trimmed, pa.array(_BLANKS))).as_py():
        trimmed = pc.if_else(empty, None, trimmed)
    return pd.Series(pd.array(trimmed, dtype="str"), cells.index, name=cells.name)


def tidy_list(texts: Iterable[str | None]) -> list[str | None]:
    """As `tidy`, for a few texts."""
    trimmed = ((text or "").strip(_PADDING) for text in texts)
    return [None if text in _BLANKS else text for text in trimmed]


def categories(cells: pd.Series) -> pd.Series:
    """Text cells as a tidy categorical, on which all else costs only its distinct values."""
    codes, distinct = pd.factorize(cells)
    merged, kept = pd.factorize(tidy(pd.Series(distinct)))
    tidied = pd.Categorical.from_codes(np.append(merged, -1), kept, validate=False)
    return _spread(tidied, codes).set_axis(cells.index).rename(cells.name)


def coded(cells: pd.Series) -> tuple[Ints, pd.Index]:
    """Each cell's place among the distinct values, -1 if it is blank, and those values."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return cells.array.codes, cells.array.categories
    return pd.factorize(cells)


def each(cells: pd.Series, parse: Callable[[str], Any], blank: Any = math.nan) -> Any:
    """An array of what `parse` makes of each cell, with `blank` for a blank one."""
    codes, distinct = coded(cells)
    values = np.array([*map(parse, distinct.tolist()), blank])
    return values.take(codes, axis=0) if len(distinct) else values.repeat(len(codes), axis=0)


def labels(cells: pd.Series, label: Callable[[str], str | None]) -> pd.Series:
    """Each cell's label, as a categorical."""
    codes, distinct = coded(cells)
    if not len(distinct):
        return blanks(len(cells))
    return _spread(pd.Categorical(pd.array([*map(label, distinct.tolist()), None], "str")), codes)


def blanks(rows: int) -> pd.Series:
    """A categorical with nothing in it."""
    codes = np.full(rows, -1, dtype=np.int8)
    return pd.Series(pd.Categorical.from_codes(codes, dtype=_NO_VALUES, validate=False), copy=False)


def no_text(rows: pd.Index) -> pd.Series:
    """A column of text with nothing in it."""
    return pd.Series(pd.array(pa.nulls(len(rows), pa.large_string()), "str"), rows)


def among(column: pd.Series, *values: str) -> Bools:
    """Which rows of a categorical column have one of these values."""
    codes, found = column.array.codes, np.zeros(len(column), dtype=bool)
    for code, value in enumerate(column.array.categories.tolist()):
        if value in values:
            found |= codes == code
    return found


def filled(cells: pd.Series) -> Bools:
    """Which cells are not blank."""
    return ~np.asarray(cells.array.isna())


def first_of(rules: Sequence[tuple[Any, str]], default: str, choices: Iterable[str]) -> pd.Series:
    """For each row, the choice of the first rule whose mask holds there, as a categorical."""
    names = [str(choice) for choice in choices]
    codes = np.full(len(rules[0][0]), names.index(default), dtype=np.int8)
    for rows, choice in reversed(rules):
        np.copyto(codes, names.index(choice), where=rows)
    return pd.Series(pd.Categorical.from_codes(codes, pd.Index(names, "str"), validate=False))


def _spread(values: pd.Categorical, codes: Ints) -> pd.Series:
    spread = pd.Categorical.from_codes(values.codes.take(codes), dtype=values.dtype, validate=False)
    return pd.Series(spread, copy=False)


def extract(cells: pd.Series, pattern: str) -> pd.DataFrame:
    """A pattern's named groups, missing where it does not match."""
    found = pc.extract_regex(pa.array(cells), pattern)
    groups = zip(found.type, found.flatten(), strict=True)
    return pd.DataFrame({field.name: pd.array(group, dtype="str") for field, group in groups})


def typed(text: str) -> str:
    """Text with its digits, signs and spaces as a keyboard would give them, in lower case."""
    return unicodedata.normalize("NFKC", text).translate(_SIGNS).lower().strip()


def number(text: str, thousands: str = "") -> float:
    """A number as it is written anywhere in Europe or America, or NaN.

    `thousands` is the mark, if any, that makes a thousand of 1,000 or 1.000.

    >>> number("532124,0816"), number("1.234,5"), number("1,234"), number("1,234", ",")
    (532124.0816, 1234.5, 1.234, 1234.0)
    """
    text = typed(text).lstrip("'")
    if grouped := re.fullmatch(r"([-+]?[1-9]\d{0,2}([ .,'])\d{3}(?:\2\d{3})*)([.,]\d+)?", text):
        whole, mark, fraction = grouped.groups(default="")
        if mark != fraction[:1] and (fraction or whole.count(mark) > 1 or mark in thousands + " '"):
            text = whole.replace(mark, "") + fraction
    if not re.fullmatch(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?", text):
        return math.nan
    return value if abs(value := float(text.replace(",", "."))) < _HUGE else math.nan


def numbers(cells: pd.Series, parse: Callable[[str], float], thousands: str = "") -> Floats:
    """Each cell's number. Plain decimals are read at once, and the rest by `parse`."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        codes, distinct = coded(cells)
        return np.append(numbers(pd.Series(distinct), parse, thousands), np.nan).take(codes)
    if not thousands:
        with suppress(pa.ArrowInvalid):
            values = pc.cast(pa.array(cells), pa.float64())
            if pc.all(pc.less(pc.abs(values), _HUGE), min_count=0).as_py():
                return np.require(values, requirements="W")
    fraction = r"(\d{1,2}|\d{4,})" if thousands else r"\d+"
    simple = cells.str.fullmatch(rf"-?\d{{1,20}}([.,]{fraction})?".replace(r"\d", "[0-9]"))
    simple = simple.to_numpy(dtype=bool)
    decimals = pc.replace_substring(pa.array(cells.where(simple)), ",", ".")
    result = np.require(pc.cast(decimals, pa.float64()), requirements="W")
    if (rest := filled(cells) & ~simple).any():
        result[rest] = each(cells[rest], parse)
    return result


def unit_in(header: str) -> str:
    """The last word of a column's name, which is where people put the unit.

    >>> unit_in("Radius (km)"), unit_in("round_trip_s")
    ('km', 's')
    """
    return ["", *re.findall(r"[^\W\d_]+", typed(header))][-1]


def quantities(cells: pd.Series, units: Mapping[str, float], thousands: str = "") -> Floats:
    """Each cell's amount, by the unit beside it or else the one in the column's name."""
    usual = units.get(unit_in(str(cells.name)), 1.0)

    def parse(text: str) -> float:
        text = re.sub(r" (square|grid)$", "", typed(text))
        parts = re.fullmatch(r"(?:[±~<>]|\+/-|\d+ ?x)?\s*(.*?)\s*([^\W\d]*|%)\.?", text, re.DOTALL)
        amount, unit = parts.groups() if parts else ("", "")
        return number(amount, thousands) * (units.get(unit, math.nan) / usual if unit else 1)

    amounts = numbers(cells, parse, thousands)
    return amounts if usual == 1 else amounts * usual
