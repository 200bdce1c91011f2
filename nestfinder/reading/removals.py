"""Whether each nest still stands."""

from enum import IntEnum
from typing import Any

import numpy as np
import pandas as pd

from nestfinder.reading.cells import among, blanks, each, filled
from nestfinder.reading.columns import Columns
from nestfinder.reading.dates import is_date
from nestfinder.reading.sheets import Outcomes
from nestfinder.reading.vocabulary import UNKNOWN
from nestfinder.schema import Bools, Kind


class Fate(IntEnum):
    """What one report says of a nest, from the weakest word to the firmest."""

    UNSAID = 0
    #: Its removal is blank, where that of others is not.
    LEFT_BLANK = 1
    STANDING = 2
    DESTROYED = 3


def read_removals(columns: Columns, nests: Bools, sheet: Outcomes) -> tuple[Any, pd.Series]:
    """Each row's `Fate`, and the cells that give a day of removal."""
    if not nests.any():
        return np.zeros(len(nests), dtype=np.int8), blanks(len(nests))
    days, dated = blanks(len(nests)).set_axis(columns.table.cells.index), columns.none()
    destroyed, stands, unclear = sheet.destroyed.copy(), columns.none(), []
    for cells in columns.all("removed"):
        is_day = nests & each(cells, is_date, False)
        days = days.astype("str").mask(is_day & ~dated, cells.astype("str"))
        days.name = cells.name if is_day.any() else days.name
        dated |= is_day
        word = columns.meanings(cells, "removed", "answer")
        destroyed |= among(word, "destroyed", "yes")
        stands |= among(word, "standing", "no") & ~is_day
        unclear.append((cells, nests & among(word, UNKNOWN, "doubtful") & ~is_day))
    status = columns.meanings(columns["status"], "removed")
    destroyed |= dated | among(status, "destroyed")
    for cells, rows in unclear:
        columns.note_unknown("removed", cells, rows & ~destroyed)
        stands |= rows & ~destroyed

    presumed = among(status, "standing") | sheet.nest | columns.says_yes("standing")
    for cells in (columns["kind"], *columns.all("nest")):
        presumed |= among(columns.meanings(cells, "kind"), "standing")
    if columns.title.kind == Kind.NEST and columns.title.standing is not None:
        destroyed |= ~presumed & (not columns.title.standing and "removed" not in columns)
        presumed |= columns.title.standing
    # Records that are read again have a column that says which stand.
    kept_up = (destroyed & nests).any() and not filled(columns["standing"]).any()
    fate = np.select(
        [~nests, stands, destroyed, presumed],
        [np.int8(fate) for fate in (Fate.UNSAID, Fate.STANDING, Fate.DESTROYED, Fate.STANDING)],
        np.int8(Fate.LEFT_BLANK if kept_up else Fate.UNSAID),
    )
    return fate, days.mask(stands) if dated.any() else days


def is_standing(fate: Any) -> Bools:
    """Which of these fates leave a nest to be destroyed."""
    return (fate == Fate.LEFT_BLANK) | (fate == Fate.STANDING)
