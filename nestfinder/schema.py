"""The vocabulary of the records table, which holds all evidence, one row for each input row."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]
#: The ids that nestfinder gives to sites, standing nests and traps.
OWN_ID = r"\b[SNT]-[34679CDFHJKMNPRTWX]{5}\b"


class Status(StrEnum):
    CONFIRMED = "confirmed"
    REJECTED = "rejected"
    UNVERIFIED = "unverified"


class Kind(StrEnum):
    SIGHTING = "sighting"
    NEST = "nest"
    FLIGHT = "flight"
    TRAP = "trap"
    SEARCH = "search"


class Reason(StrEnum):
    """Why a row is not used. A row with several reasons gets the first.

    REJECTED and UNVERIFIED come last, so such a row is sound in every other way. A value is the
    code's spelling in files, which are read back, and its key in the catalogues of translations.
    """

    OVERLONG = "more cells than columns"
    TOTAL = "row of totals"
    FILTERED = "left out by --where"
    OWN_OUTPUT = "a result of nestfinder's"
    OTHER_SPECIES = "other species"
    NO_SPECIES = "no species named"
    OBSCURED = "obscured position"
    NO_POSITION = "blank coordinates"
    UNREADABLE_POSITION = "unreadable coordinates"
    ZERO_POSITION = "coordinates are 0, 0"
    LOST_POINT = "coordinates out of range: decimal point lost"
    OUT_OF_RANGE = "coordinates out of range"
    FLAGGED_POSITION = "position flagged as wrong by its source"
    PLACEHOLDER = "placeholder for a missing coordinate"
    LOST_SIGN = "wrong sign on a coordinate"
    SWAPPED = "latitude and longitude swapped"
    MISPLACED_POINT = "decimal point misplaced in a coordinate"
    AT_SEA = "alone in the open sea"
    NO_OUTCOME = "no outcome"
    NOT_CHECKED = "trap not yet checked"
    LATER = "after --as-of"
    UNDATED = "no date for --as-of"
    NO_ACCESS = "no access"
    ABSENT = "recorded as absent"
    IMPRECISE = "uncertainty far beyond the flight range"
    UNKNOWN_OUTCOME = "unknown outcome"
    UNKNOWN_KIND = "unknown kind"
    NO_MEASURE = "flight with no bearing or time"
    BAD_BEARING = "bearing unreadable or outside 0 to 360"
    BAD_TIME = "round-trip time unreadable, negative or zero"
    BAD_COUNT = "count missing, unreadable or negative"
    BAD_DAYS = "trap days unreadable, negative or zero"
    BAD_RADIUS = "search radius unreadable, negative or zero"
    BAD_DETECTION = "detection unreadable or outside 0 to 100%"
    OLD = "dated only to an earlier season"
    DUPLICATE = "duplicate"
    SAME_NEST = "duplicate report of a nest"
    OUTLIER = "outlier"
    REJECTED = "rejected"
    UNVERIFIED = "unverified"


@dataclass
class Note:
    """Something that a reader should know, as a code with values. `output.messages` words it."""

    code: str
    values: dict[str, Any]

    def __init__(self, code: str, /, **values: Any) -> None:
        self.code, self.values = code, values


#: Every records table has these columns, with these types.
COLUMNS = {
    "file": "category",
    "row": "int64",  # as a spreadsheet or an editor numbers it
    "id": "str",
    "latitude": "float64",
    "longitude": "float64",
    "date": "datetime64[s]",  # when it was seen: a day, with no time or zone
    "reported": "datetime64[s]",  # when the programme learnt of it
    "species": "category",
    "uncertainty_m": "float64",
    "status": "category",
    "kind": "category",
    "removed": "datetime64[s]",  # when a nest was destroyed, if that is known and has happened
    "standing": "bool",  # a nest still to be destroyed. Of one with neither, the fate is undated
    "station": "category",
    "hornet": "category",
    "bearing_deg": "float64",  # clockwise from true north
    "round_trip_min": "float64",
    "count": "float64",
    "days": "float64",
    "radius_m": "float64",
    "detection": "float64",
    "site_id": "category",  # on a field sheet's rows
    "crew": "category",  # on a field sheet's rows
    "hours": "float64",  # that the crew spent
    "photo": "category",
    "used": "bool",
    "reason": "category",  # a Reason, missing where the row is used
}


#: The names of the sheets that are written for people to fill in.
SHEET_PATTERNS = ("field_sheet*", "trap_sheet*", "crew_*.xlsx")
