"""The occurrences of a Darwin Core archive."""

from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from nestfinder.errors import InputError
from nestfinder.reading.tables import Table, distinct_names, limit_rows

_BATCH_ROWS = 5000


def read_darwin_core(folder: Path, name: str) -> Table:
    """The occurrences of an unpacked archive, with their events' columns if events are the core.

    Where occurrences are the core, an extension of occurrences is their uninterpreted copy.
    """
    from dwca.exceptions import InvalidArchive
    from dwca.read import DwCAReader

    try:
        with DwCAReader(str(folder), skip_metadata=True) as archive:
            files = [archive.core_file, *archive.extension_files]
            if any(not (folder / str(f)).resolve().is_relative_to(folder.resolve()) for f in files):
                raise ValueError("a file outside the archive")
            kinds = [file.file_descriptor.type.rpartition("/")[2] for file in files]
            file = files[kinds.index("Occurrence") if "Occurrence" in kinds else 0]
            cells = _cells(file, name)
            if file is not archive.core_file:
                events = _cells(archive.core_file, name).drop_duplicates("core id")
                events = events.set_index("core id").reindex(cells.pop("core id"))
                cells = cells.mask(cells == "").combine_first(events.set_axis(cells.index))
    except (InvalidArchive, FileNotFoundError, AttributeError, TypeError, ValueError) as error:
        raise InputError(
            f"{name} does not match its meta.xml, so it is no whole Darwin Core archive. "
            "Download it again, or unpack it and give the table of occurrences."
        ) from error
    return Table(cells)


def _cells(file: Any, name: str) -> pd.DataFrame:
    facts = file.file_descriptor
    terms = {field["term"]: field["term"].rpartition("/")[2] for field in facts.fields}
    if (facts.id_index if facts.represents_corefile else facts.coreid_index) is not None:
        terms["id" if facts.represents_corefile else "coreid"] = "core id"
    headers, rows = distinct_names(terms.values()), file.iter_terms(list(terms))
    batches = [pd.DataFrame(columns=headers, dtype="str")]
    while batch := list(islice(rows, _BATCH_ROWS)):
        batches.append(pd.DataFrame(batch, columns=headers, dtype="str"))
        limit_rows((len(batches) - 1) * _BATCH_ROWS, name)
    cells = pd.concat(batches, ignore_index=True)
    return cells.set_axis(cells.index + facts.lines_to_ignore + 1)
