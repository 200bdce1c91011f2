"""The frame that every page shares: one file, with its styles, scripts and data inside.

A page is a template that extends `templates/page.html`. Every value is escaped. Templates have
`_` and `ngettext`, whose messages may hold HTML, the filters `number`, `percent`, `distance` and
`day` of `language`, and `style` and `script`. `assets/page.css` lists the classes.
"""

import json
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from nestfinder import __version__
from nestfinder.output.geography import credits
from nestfinder.output.language import (
    catalogue,
    day,
    distance,
    formatted,
    locale,
    number,
    percent,
    share,
)

_HERE = Path(__file__).parent


def render(template: str, **context: Any) -> str:
    """Fill in a template from `templates/`."""
    return _environment().get_template(template).render(context)


def framed(html: str, title: str) -> str:
    """A page for a notebook to show, in a frame that keeps its styles and the notebook's apart."""
    frame = '<iframe srcdoc="{}" title="{}" style="width:100%;height:720px;border:0"></iframe>'
    return str(Markup(frame).format(str(html), title))


def style(name: str) -> Markup:
    """A stylesheet from `assets/`, as an element."""
    return Markup(f"<style>\n{(_HERE / 'assets' / name).read_text('utf-8')}</style>")


def script(name: str) -> Markup:
    """A script from `assets/`, as an element."""
    return Markup(f"<script>\n{(_HERE / 'assets' / name).read_text('utf-8')}</script>")


def script_messages(names: Iterable[str]) -> dict[str, str]:
    """The translations of what these scripts from `assets/` pass to their own `_`."""
    code = "".join((_HERE / "assets" / name).read_text("utf-8") for name in names)
    words = {text: catalogue().gettext(text) for text in re.findall(r'\b_\("(.+?)"', code)}
    return {text: word for text, word in words.items() if word != text}


def json_block(element_id: str, data: Any) -> Markup:
    """Data for a script to parse. No text in it can end the element. Use None in place of NaN."""
    text = json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
    return Markup('<script type="application/json" id="{}">{}</script>').format(
        element_id, Markup(text)
    )


def json_columns(frame: pd.DataFrame) -> dict[str, list[Any]]:
    """A table as one list for each column, with None for what is missing."""
    return {
        str(name): column.astype(object).where(column.notna(), None).tolist()
        for name, column in frame.items()
    }


def _html(message: str, /, **values: Any) -> Markup:
    return Markup(catalogue().gettext(message)).format_map(formatted(values))


def _html_plural(singular: str, plural: str, n: int, /, **values: Any) -> Markup:
    return Markup(catalogue().ngettext(singular, plural, n)).format_map(
        formatted({"n": n} | values)
    )


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_HERE / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(style=style, script=script, version=__version__, locale=locale)
    environment.globals.update(credits=credits, _=_html, ngettext=_html_plural)
    environment.filters.update(
        number=number, percent=percent, share=share, distance=distance, day=day
    )
    return environment
