"""Which photos belong to which report: by a `photo` column, or by an attachment table."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import pandas as pd

from nestfinder.analysis.triage.pictures import Folder, Unusable
from nestfinder.errors import InputError
from nestfinder.reading import read_table

#: Headers in lower case and without punctuation, the preferred first. In ArcGIS's table, the REL
#: columns name the report, and GLOBALID is the attachment's own.
ID_HEADERS = "relglobalid relobjectid parentglobalid parentobjectid matchid reportid globalid id"
NAME_HEADERS = "attname filename attachmentname photo file image name"


class Attachments:
    """The photos of each record."""

    def __init__(self, records: pd.DataFrame, folder: Folder, table: Path | None) -> None:
        self.folder = folder
        self._ids, self._cells = records["id"], records["photo"]
        self._listed: dict[str, list[list[str]]] = defaultdict(list)
        #: The attachment tables that were read.
        self.tables: list[Path] = []
        if table is not None:
            self._add(table.expanduser())
        elif self._cells.isna().all():
            for path in folder.files:
                if path.suffix.lower() in (".csv", ".xlsx") and path.parent == folder.path:
                    with suppress(InputError):
                        self._add(path)
        listed = self._ids.isin([])
        if self._listed:
            listed = self._ids.map(_plain_id, na_action="ignore").isin(self._listed)
        #: Which records name a photo.
        self.linked = (listed | self._cells.notna()).to_numpy()
        if self.tables and not self.linked.any():
            raise InputError(
                f"No id in {self.tables[0].name} is the id of a report. "
                "Say which column of the reports it refers to, with --column id=NAME."
            )
        if not self.linked.any():
            raise InputError(
                "No report names a photo. Add a photo column of file names (--column photo=NAME), "
                "or give a table of ids and file names (--attachments FILE)."
            )

    def of(self, row: int) -> Iterator[tuple[str, Path | Unusable]]:
        """Each photo's name, and its file or why it has none."""
        cell, key = self._cells[row], self._ids[row]
        if not pd.isna(cell):
            whole = isinstance(self._find([cell]), Path)
            for name in [cell] if whole else filter(str.strip, re.split(r"[;,|\n]", cell)):
                yield name, self._find([name])
        for names in [] if pd.isna(key) else self._listed.get(_plain_id(key), []):
            yield names[-1], self._find(names)

    def _find(self, names: list[str]) -> Path | Unusable:
        """The file that has the first of these names that any has."""
        for name in names:
            try:
                return self.folder.find(name)
            except Unusable as problem:
                last = problem
        return last

    def _add(self, path: Path) -> None:
        table = read_table(path)
        headers = {re.sub(r"[\W_]", "", str(name)).lower(): name for name in table.columns}
        ids, names = (
            next((table[headers[one]] for one in wanted.split() if one in headers), None)
            for wanted in (ID_HEADERS, NAME_HEADERS)
        )
        if ids is None or names is None:
            raise InputError(
                f"{path.name} needs a column of report ids and one of file names. "
                "Head them id and filename, or REL_GLOBALID and ATT_NAME as ArcGIS does."
            )
        numbers = table.get(headers.get("attachmentid"), ids)
        for key, name, number in zip(ids, names, numbers, strict=True):
            if not (pd.isna(key) or pd.isna(name)):
                # Phones repeat names, so exports add the attachment's number or a folder.
                self._listed[_plain_id(key)].append([f"ATT{number}_{name}", f"{key}/{name}", name])
        self.tables.append(path)


def _plain_id(key: str) -> str:
    """An id without the braces and capitals that ArcGIS writes in one export and not another."""
    return key.strip().strip("{}").casefold()
