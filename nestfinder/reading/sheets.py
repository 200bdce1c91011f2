"""What the crews wrote on a field sheet."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from nestfinder.errors import InputError
from nestfinder.reading.cells import among, each, filled
from nestfinder.reading.columns import Columns
from nestfinder.reading.vocabulary import UNKNOWN
from nestfinder.schema import Bools, Kind, Reason

#: How the id of a standing nest begins, which a crew is sent to destroy.
_NEST_ID = "N-"


@dataclass(frozen=True)
class Outcomes:
    """Masks over a table's rows, all false unless it is a field sheet."""

    #: The rows of the sheet, and those in which the crew wrote something.
    rows: Bools
    worked: Bools
    #: A nest is there or was, it is gone, or there were hornets and no nest was found.
    nest: Bools
    destroyed: Bools
    hornets: Bools
    #: The rows whose position is in nest_latitude and nest_longitude.
    placed: Bools
    faults: dict[Reason, Bools]


def read_outcomes(columns: Columns) -> Outcomes:
    """Read each row's outcome. A nest's position or removal implies one that is not written."""
    said = columns.meanings(columns["kind"], "kind")
    planned = among(said, Kind.SEARCH) | ~filled(said)
    outcome = columns.meanings(columns["outcome"], "outcome", "answer")
    rows = planned & (columns.has("site_id") | filled(outcome))
    known_nest = each(columns["site_id"], lambda text: text.upper().startswith(_NEST_ID), False)
    located = columns.has("nest_latitude") | columns.has("nest_longitude")
    nothing, hornets = among(outcome, "nothing", "no"), among(outcome, "hornets")
    for row in columns.table.cells.index[rows & nothing & located & ~known_nest]:
        raise InputError(
            f"{columns.name}, row {row}: the outcome is that nothing was found, but a nest's "
            "position is given. Change the outcome to nest, or clear the position."
        )

    destroyed = among(outcome, "destroyed") | (nothing & known_nest)
    unclear = rows & ~among(outcome, "nothing", "no", "hornets", "no_access")
    removal = columns.meanings(columns["removed"], "removed", "answer")
    removed = filled(removal) & ~among(removal, "no", "standing")
    nest = rows & (among(outcome, "nest", "yes") | destroyed | unclear & (located | removed))
    # A nest that was seen but could not be reached is a nest all the same.
    nest |= rows & among(outcome, "no_access") & located & ~known_nest
    unknown = rows & among(outcome, UNKNOWN, "doubtful") & ~nest
    columns.note_unknown("outcome", columns["outcome"], unknown)
    worked = filled(outcome) | nest | columns.has("date") | columns.has("detection")
    faults = {
        Reason.NO_OUTCOME: rows & ~filled(outcome) & ~nest,
        Reason.NO_ACCESS: rows & among(outcome, "no_access") & ~nest,
        Reason.UNKNOWN_OUTCOME: unknown,
    }
    # A standing nest keeps the position by which its other reports are found.
    placed = (nest | rows & hornets) & located & ~known_nest
    return Outcomes(rows, rows & worked, nest, rows & destroyed, rows & hornets, placed, faults)


def require_timely(columns: Columns, done: Any, planned: Any, sheet: Outcomes) -> None:
    """Refuse work that is dated about a year or more from the plan that asked for it."""
    astray = sheet.worked & (np.abs(done - planned) > np.timedelta64(300, "D"))
    for row, text in columns["date"][astray].items():
        raise InputError(
            f"{columns.name}, row {row}: {text} is far from the day in the column planned. "
            "Check its year, or if it is right, clear that row's planned day."
        )
