"""What reading has to say: its notes, and why rows were left out."""

from collections.abc import Iterable, Mapping
from typing import Any

from nestfinder.output.language import N_, _, number
from nestfinder.schema import Note

NOTES = {
    "no_status": N_("{file} has no status column, so all its rows count as confirmed."),
    "blank_status": N_(
        "In {file}, {name!r} is blank throughout, so none of its rows is confirmed."
    ),
    "titled_status": N_("{file} has no status column, and by its name its rows are not confirmed."),
    "implied_species": N_("{file} has the columns of {source}'s reports, which imply {species}."),
    "unread_dates": N_("{file} gives no usable day in {n} of its dates."),
    "no_where_column": N_("{file} has no column {name!r}, so --where leaves none of its rows out."),
    "part_not_read": N_(
        "{file}: {part!r} was not read, as it has positions but no date, status, kind or species."
    ),
    "mistyped_dates": N_("Dates left out as far in the future, or after their report: {n}."),
    "out_of_turn": N_(
        "{file}, row {row}: the date {day} is left out as mistyped, since the rows around it are "
        "months earlier."
    ),
    "few_late_rows": N_(
        "Rows dated months after all the others, from {day} on: {n}. If they are no new season, "
        "check their year."
    ),
    "left_out": N_("Rows of {file} that are not used ({reason}): {n}, the first in row {row}."),
    "unknown_words": N_(
        "Rows whose {role} is an unknown word, in {name!r}: {n}. `nestfinder check` lists them."
    ),
}


def notes(found: Iterable[Note]) -> list[str]:
    """Reading's notes as sentences."""
    return [_(NOTES[note.code], **_worded(note.values)) for note in found]


def excluded(counts: Mapping[str, int]) -> str:
    """Numbers of rows by `Reason`, as a list in words."""
    return ", ".join(f"{number(n)} {_(reason)}" for reason, n in counts.items())


def _worded(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: _(value) if name == "reason" else value for name, value in values.items()}
