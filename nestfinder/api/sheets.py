"""Field work that lies in the output folder must not be left out of the next plan."""

import filecmp
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from nestfinder import parsers
from nestfinder.errors import OutputError
from nestfinder.output.folder import blank_sheets
from nestfinder.reading.earlier import filled_sheets
from nestfinder.schema import Reason


def with_sheets(files: Sequence[Path], folder: str | Path) -> tuple[list[Path], list[Path]]:
    """The files for a command to read, and the filled sheets from its folder that were added.

    Blank sheets from the folder are taken out, since the run is about to replace them.
    """
    folder, files = parsers.path(folder), [parsers.path(file) for file in files]
    blank = {sheet.resolve() for sheet in blank_sheets(folder)}
    given = [file for file in files if file.resolve() not in blank] or files
    added = list(_left_off(folder, given))
    return [*given, *added], added


def require_read(folder: Path, inputs: Sequence[Path], records: pd.DataFrame) -> None:
    """Raise an OutputError if a sheet in the folder holds work that the records know nothing of."""
    worked = records["site_id"][records["reason"] != Reason.NO_OUTCOME].dropna()
    for sheet, rows in _left_off(folder, inputs).items():
        # Its rows may have come by another way, such as a DataFrame.
        if "site_id" not in rows or not rows["site_id"].isin(worked).all():
            raise OutputError(
                f"{sheet} was filled in, but this plan has not read it. Give it with the other "
                "sources, or save the plan in another folder."
            )


def _left_off(folder: Path, inputs: Sequence[Path]) -> dict[Path, pd.DataFrame]:
    """The filled sheets that are not among the inputs, either themselves or as a copy."""
    given = [path for path in inputs if path.is_file()]
    return {
        sheet: rows
        for sheet, rows in filled_sheets(folder, besides=blank_sheets(folder)).items()
        if not any(filecmp.cmp(sheet, path, shallow=False) for path in given)
    }
