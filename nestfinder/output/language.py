"""Text, numbers and dates in the reader's language, from the gettext catalogues in `locale/`.

>>> with language("de"):
...     number(1234.5, 1), day("2020-10-01")
('1.234,5', '1. Oktober 2020')
>>> ngettext("{n} site in {town}", "{n} sites in {town}", 1200, town="Ghent")
'1,200 sites in Ghent'
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import date
from functools import cache
from gettext import GNUTranslations, NullTranslations
from io import BytesIO
from numbers import Integral
from pathlib import Path
from typing import Any

import pandas as pd
from babel import Locale
from babel.dates import format_date
from babel.numbers import format_decimal, format_percent

MISSING = "–"

_code: ContextVar[str] = ContextVar("language", default="en")


@contextmanager
def language(code: str) -> Iterator[None]:
    """Word everything within this block in a language, such as "fr". Outside, it is English."""
    token = _code.set(code)
    try:
        yield
    finally:
        _code.reset(token)


def locale() -> Locale:
    """The current language's conventions."""
    return _locale(_code.get())


def catalogue() -> NullTranslations:
    """The current language's messages."""
    return _catalogue(_code.get())


def _(message: str, /, **values: Any) -> str:
    """Translate a message, and fill in its {names}. Counts and dates are formatted here."""
    return catalogue().gettext(message).format_map(formatted(values))


def ngettext(singular: str, plural: str, n: Any, /, **values: Any) -> str:
    """Like `_`, for a message whose form depends on the count {n}."""
    return catalogue().ngettext(singular, plural, int(n)).format_map(formatted({"n": n} | values))


def N_(message: str) -> str:
    """Mark a message in a table, to be passed to `_` when it is used."""
    return message


def formatted(values: dict[str, Any]) -> dict[str, Any]:
    """The values, with whole numbers and dates as text. Pass a year or a row's number as text."""
    return {
        name: number(v) if isinstance(v, Integral) else day(v) if isinstance(v, date) else v
        for name, v in values.items()
    }


def number(value: Any, decimals: int = 0) -> str:
    """A number with its thousands marked."""
    if pd.isna(value):
        return MISSING
    return format_decimal(f"{value:.{decimals}f}", f"#,##0.{'0' * decimals}".rstrip("."), locale())


def percent(chance: Any) -> str:
    """A chance. No model can be surer than 99%, so none is shown as more.

    >>> percent(0.004), percent(0.62), percent(1)
    ('<1%', '62%', '99%')
    """
    if pd.isna(chance):
        return MISSING
    return f"<{share(0.01)}" if chance < 0.01 else share(min(chance, 0.99))


def share(part: Any, decimals: int = 0) -> str:
    """A share that was counted, as a percentage."""
    if pd.isna(part):
        return MISSING
    return format_percent(f"{part:.{decimals + 2}f}", locale=locale(), decimal_quantization=False)


def distance(metres: float) -> str:
    """A distance in the unit that suits it.

    >>> distance(395), distance(1500), distance(123_456)
    ('395 m', '1.5 km', '123 km')
    """
    if round(metres) < 1000:
        return f"{metres:.0f} m"
    km = f"{metres / 1000:.{1 if metres < 100_000 else 0}f}"
    return f"{format_decimal(km, locale=locale())} km"


def day(value: Any, style: str = "long") -> str:
    """A date in words. `style` is one of Babel's, or a pattern such as "d MMMM"."""
    return MISSING if pd.isna(value) else format_date(pd.Timestamp(value).date(), style, locale())


@cache
def _locale(code: str) -> Locale:
    return Locale.parse("en_GB" if code == "en" else code)


@cache
def _catalogue(code: str) -> NullTranslations:
    if code == "en":
        return NullTranslations()
    from babel.messages import mofile, pofile

    compiled = BytesIO()
    with (Path(__file__).with_name("locale") / f"{code}.po").open("rb") as source:
        mofile.write_mo(compiled, pofile.read_po(source))
    return GNUTranslations(BytesIO(compiled.getvalue()))
