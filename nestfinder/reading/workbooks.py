"""The sheets of a workbook as tables."""

import re
import zipfile
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from nestfinder.errors import InputError
from nestfinder.reading.tables import Table, from_rows

Sheets = Iterator[tuple[str, Iterator[Any]]]


def read_workbook(path: Path, named: Collection[str]) -> list[Table]:
    """Each visible sheet. `named` are columns that the user says it has."""
    sheets = _streamed(path) if _is_sparse(path) else _loaded(path)
    return [from_rows(rows, name, named) for name, rows in sheets]


def _is_sparse(path: Path) -> bool:
    """Whether a sheet spans far more cells than it holds, as one stray cell makes it."""
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            with archive.open(member) as file:
                found = re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', file.read(4000))
            if found:
                width = sum((letter - 64) * 26**n for n, letter in enumerate(found[1][::-1]))
                if width * int(found[2]) > max(member.file_size, 10**6):
                    return True
    return False


def _loaded(path: Path) -> Sheets:
    """Quickly, but with memory for every cell that a sheet spans."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            for facts in book.sheets_metadata:
                if facts.visible == SheetVisibleEnum.Visible:
                    sheet = book.get_sheet_by_name(facts.name, load_merged_cells=False)
                    yield facts.name, sheet.iter_rows() if sheet.start else iter(())
    except CalamineError as error:
        raise InputError(
            f"{path.name} is damaged, or is not what its name says ({str(error)[:120]}). "
            "Export it again, or save it as CSV."
        ) from error


def _streamed(path: Path) -> Sheets:
    """Slowly, but with memory only for the cells that a sheet holds."""
    from openpyxl import load_workbook

    with path.open("rb") as file:
        for sheet in load_workbook(file, read_only=True, data_only=True).worksheets:
            if sheet.sheet_state == "visible":
                sheet.reset_dimensions()
                yield sheet.title, sheet.iter_rows(values_only=True)
