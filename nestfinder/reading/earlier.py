"""What a report folder remembers of its plan, and the sheets that were filled in there."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from nestfinder.errors import InputError
from nestfinder.reading.cells import filled, number, tidy
from nestfinder.reading.formats import open_tables, read_table
from nestfinder.schema import SHEET_PATTERNS

HISTORY = "history.json"
_FIGURES = ["latitude", "longitude", "radius_m", "chance", "expected_nests"]
_SUPPORT = ["sightings", "flights", "traps"]
_FILLED_IN = ["outcome", "date", "detection", "nest_latitude", "nest_longitude", "removed", "count"]


@dataclass(frozen=True)
class Snapshot:
    """A plan, as far as the next one needs it to keep its ids and to say what changed."""

    version: str
    date: date | None
    #: Its sites: site_id, latitude, longitude, radius_m, chance, expected_nests, records.
    sites: list[dict[str, Any]]
    #: The latitude and longitude of every other id in use this season.
    other_ids: dict[str, list[float]]
    #: Eight hexadecimal digits for each of this season's records, or None if there were too many.
    fingerprints: str | None

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        """A snapshot from its entry in history.json."""
        day = date.fromisoformat(stored["date"]) if stored["date"] else None
        return cls(
            stored["version"], day, stored["sites"], stored["other_ids"], stored["fingerprints"]
        )

    @property
    def table(self) -> pd.DataFrame:
        """The sites as a table."""
        table = pd.DataFrame(self.sites, columns=["site_id", *_FIGURES, "records"])
        return table.astype(dict.fromkeys(_FIGURES, float))


@dataclass(frozen=True)
class History:
    """A plan, and the one that it was compared with."""

    plan: Snapshot
    before: Snapshot | None


def holds_plan(folder: Path) -> bool:
    """Whether a report was written into this folder."""
    return (folder / HISTORY).is_file() or all(
        (folder / name).is_file() for name in ("summary.json", "sites.csv")
    )


def read_history(folder: Path) -> History:
    """The plan in a report folder. One from version 0.1 is read from its sites and summary."""
    if not holds_plan(folder):
        raise InputError(f"There is no plan in {folder}. Give --since the folder of a report.")
    try:
        if not (folder / HISTORY).is_file():
            return History(_from_report(folder), None)
        stored = json.loads((folder / HISTORY).read_bytes())
        before = stored["before"] and Snapshot.from_json(stored["before"])
        return History(Snapshot.from_json(stored["plan"]), before)
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise InputError(
            f"The plan in {folder} cannot be read: its {HISTORY}, summary.json or sites.csv was "
            "changed, or is not nestfinder's. Move that file away, or choose another folder."
        ) from error


def filled_sheets(folder: Path, *, besides: Collection[Path]) -> dict[Path, pd.DataFrame]:
    """The sheets in a folder that hold field work, each with the rows that were filled in."""
    found = {}
    for path in sorted(
        {path for names in SHEET_PATTERNS for path in folder.glob(names)} - {*besides}
    ):
        if path.is_file() and path.suffix.lower() in (".csv", ".xlsx", ".xls", ".ods"):
            for table in open_tables(path, ()):
                sheet = table.cells.rename(columns=str.lower)
                written = [filled(tidy(cells)) for _, cells in sheet.filter(_FILLED_IN).items()]
                if np.any(written):
                    found[path] = sheet[np.any(written, axis=0)]
    return found


def _from_report(folder: Path) -> Snapshot:
    summary = json.loads((folder / "summary.json").read_bytes())
    table = read_table(folder / "sites.csv")
    figures = table[_FIGURES + _SUPPORT].map(number).astype(float)
    if figures.isna().any(axis=None):
        raise ValueError("a figure is missing")
    sites = figures[_FIGURES].assign(
        site_id=table["site_id"], records=figures[_SUPPORT].sum(axis=1)
    )
    stored = {name: summary[name] for name in ("version", "date")}
    return Snapshot.from_json(
        stored | {"sites": sites.to_dict("records"), "other_ids": {}, "fingerprints": None}
    )
