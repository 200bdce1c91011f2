"""Files to records: one row for each input row, used or excluded with a reason."""

from nestfinder.reading.formats import read_table
from nestfinder.reading.intake import Intake, load, take_in
from nestfinder.reading.shapes import read_shapes
from nestfinder.reading.sources import TableError

__all__ = ["Intake", "TableError", "load", "read_shapes", "read_table", "take_in"]
