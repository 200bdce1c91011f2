"""Whether each row is a sighting, a nest, a flight, a trap or a search."""

import numpy as np
import pandas as pd

from nestfinder.errors import InputError
from nestfinder.reading.cells import among, filled, first_of
from nestfinder.reading.columns import Columns
from nestfinder.reading.sheets import Outcomes
from nestfinder.reading.titles import DOUBTFUL
from nestfinder.reading.vocabulary import UNKNOWN, fold
from nestfinder.schema import Bools, Kind

#: Where up to the first share of rows describe a nest, the others are sightings. From the second
#: on, the table is a register with gaps. In between, the user must say.
FEW, NEARLY_ALL = 0.2, 0.9
_NEST_WORDS = ("nest", "nid", "ninho")


def read_kinds(columns: Columns, sheet: Outcomes, asked: str | None) -> tuple[pd.Series, Bools]:
    """Each row's kind, and the rows whose own word for it is unknown. `asked` is --kind.

    What a row says goes first, then --kind, then the columns that only one kind has, and last
    the source and the table's title.
    """
    said = columns.read("kind", "kind")
    called_nest = among(said, Kind.NEST, "standing")
    for cells in columns.all("nest"):
        asks = any(word in fold(str(cells.name)) for word in _NEST_WORDS)
        hint = columns.meanings(cells, "kind", "answer")
        called_nest |= among(hint, Kind.NEST, "standing", *["yes"] * asks)
    flown = columns.has("bearing_deg") | columns.has("round_trip_min")
    if "bearing_deg" in columns or "round_trip_min" in columns:
        flown |= columns.has("station")
    counted = "count" in columns or "presence" in columns
    set_out = columns.has("days") | columns.has("trap") | columns.has("date_set")
    described, everything = _describes_a_nest(columns), ~columns.none()

    rules = [
        (sheet.nest, Kind.NEST),
        (sheet.hornets, Kind.SIGHTING),
        (sheet.rows, Kind.SEARCH),
        *((among(said, kind), kind) for kind in (Kind.FLIGHT, Kind.TRAP, Kind.SEARCH)),
        (called_nest, Kind.NEST),
        (among(said, Kind.SIGHTING), Kind.SIGHTING),
        (described & (asked == Kind.SIGHTING), Kind.NEST),
        *([(everything, Kind(asked))] if asked else []),
        (flown, Kind.FLIGHT),
        (set_out & counted, Kind.TRAP),
        (columns.has("radius_m") & columns.has("detection"), Kind.SEARCH),
    ]
    undecided = ~np.logical_or.reduce([rows for rows, _ in rules])
    # Where some rows say what they are, the others need no guess from the table as a whole.
    says = called_nest.any() or among(said, Kind.SIGHTING).any()
    default = Kind.SIGHTING if says else _usual_kind(columns, undecided, described)
    default = columns.source.holds if columns.source.holds in list(Kind) else default
    if says and columns.title.kind == Kind.NEST and not among(said, Kind.SIGHTING).any():
        default = Kind.NEST
    kind = first_of([*rules, (described, Kind.NEST)], str(default), Kind)
    return kind, among(said, UNKNOWN) & ~described & (asked is None)


def _describes_a_nest(columns: Columns) -> Bools:
    """Which rows give what only a nest has, such as its height or its removal."""
    rows = among(columns.meanings(columns["status"], "removed"), "destroyed", "standing")
    for cells in columns.all("removed"):
        rows |= filled(cells)
    for cells in columns.all("nest_detail"):
        denied = among(columns.meanings(cells, "outcome", "answer"), "nothing", "no")
        rows |= filled(cells) & ~denied
    return rows


def _usual_kind(columns: Columns, undecided: Bools, described: Bools) -> str:
    """The kind of the rows that show none themselves."""
    rest, titled = undecided & ~described, columns.title.kind
    if not rest.any() or columns.source.holds:
        return Kind.SIGHTING
    if titled is not None and titled in list(Kind):
        return titled
    share = described[undecided].mean()
    if share >= NEARLY_ALL:
        return Kind.NEST
    if columns.has("trap")[rest].mean() >= NEARLY_ALL:
        cause = f"{columns['trap'].name!r} names traps, but no column counts their catch"
    elif titled == DOUBTFUL and not share:
        cause = "its name speaks of nests or traps"
    elif titled != DOUBTFUL and share > FEW:
        signs = [*columns.all("removed"), *columns.all("nest_detail"), columns["status"]]
        cause = f"other rows describe a nest, in {signs[0].name!r}"
    else:
        return Kind.SIGHTING
    raise InputError(
        f"{columns.name}, row {columns.table.cells.index[np.argmax(rest)]}: this row does not say "
        f"what it is, and {cause}. Say what such rows are with --kind sighting, --kind nest or "
        "--kind trap, or add a column called kind."
    )
