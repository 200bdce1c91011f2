"""A crew's field sheet as a workbook, with drop-down outcomes and a prompt on each blank."""

from datetime import date, datetime
from io import BytesIO
from typing import Any

import pandas as pd

from nestfinder.output.fieldsheet import OUTCOMES, PROMPTS
from nestfinder.output.language import _

_WIDTHS = {"site_id": 11, "species": 16, "outcome": 15, "place": 30, "note": 40}
_DATES = {"validate": "date", "criteria": ">", "value": date(2000, 1, 1)}
_CHECKS: dict[str, dict[str, Any]] = {
    "date": _DATES,
    "detection": {"validate": "decimal", "criteria": "between", "minimum": 0, "maximum": 1},
    "hours": {"validate": "decimal", "criteria": "between", "minimum": 0, "maximum": 24},
}


def workbook(sheet: pd.DataFrame) -> bytes:
    """The rows of a field sheet as an XLSX file. Text is written as text, never as a formula."""
    from xlsxwriter import Workbook

    target = BytesIO()
    with Workbook(target, {"in_memory": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})  # for the same bytes each time
        _add_jobs(book, sheet)
        _add_help(book)
    return target.getvalue()


def _add_jobs(book: Any, sheet: pd.DataFrame) -> None:
    page = book.add_worksheet("field sheet")
    page.freeze_panes(1, 1)
    page.write_row(0, 0, sheet.columns, book.add_format({"bold": True, "bottom": 1}))
    for column, (name, cells) in enumerate(sheet.items()):
        page.set_column(column, column, _WIDTHS.get(str(name), max(len(str(name)) + 2, 11)))
        look = {"bg_color": "#FDF5DF", "border": 4} if name in PROMPTS else {}
        dated = {"num_format": "yyyy-mm-dd"} if name in ("date", "removed") else {}
        style = book.add_format(look | dated)
        for row, (value, job) in enumerate(zip(cells, sheet["job"], strict=True), start=1):
            if pd.isna(value):
                page.write_blank(row, column, None, style)
            elif isinstance(value, str):
                page.write_string(row, column, value, style)
            else:
                page.write_number(row, column, value, style)
            if name in PROMPTS:
                page.data_validation(row, column, row, column, _validation(str(name), job))


def _validation(name: str, job: str) -> dict[str, Any]:
    """Excel shows at most 255 characters of a prompt."""
    check = _CHECKS.get(name, {"validate": "any"})
    prompt = _(PROMPTS[name])
    if name == "outcome":
        check = {"validate": "list", "source": list(OUTCOMES[job])}
        prompt = "\n".join(f"{code}: {_(meaning)}" for code, meaning in OUTCOMES[job].items())
    return check | {
        "input_title": name,
        "input_message": prompt[:255],
        "error_message": prompt[:255],
    }


def _add_help(book: Any) -> None:
    page = book.add_worksheet("help")
    page.set_column(0, 0, 110)
    meanings = OUTCOMES["destroy"] | OUTCOMES["search"]
    lines = [f"outcome = {code}: {_(meaning)}" for code, meaning in meanings.items()]
    lines += [f"{name}: {_(prompt)}" for name, prompt in PROMPTS.items()]
    page.write_column(0, 0, [_("Fill in the shaded cells, save, and send this file back."), *lines])
