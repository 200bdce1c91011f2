"""Everything that was read, as the rest of the program takes it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from nestfinder.errors import InputError
from nestfinder.options import ReadOptions
from nestfinder.reading.parts import Part
from nestfinder.reading.screening import screen
from nestfinder.reading.sources import open_sources
from nestfinder.reading.taxa import counts, listed
from nestfinder.schema import Note, Reason

#: What became of the rows with a word that is not known, and what to do, by the column's role.
UNKNOWN_WORDS = {
    "status": "They count as unverified. Admit one with --confirmed VALUE, or if the column "
    "holds no verdicts, add --column status=.",
    "presence": "They count as unverified. Admit one with --confirmed VALUE.",
    "kind": "Say what those rows are with --kind.",
    "outcome": "They are excluded. Write nothing, nest, destroyed, no access or hornets seen.",
    "removed": 'Those nests count as standing. Write a date, "yes" or "no".',
}
_REMEDIES = {
    Reason.FILTERED: "Check the value in --where.",
    Reason.LATER: "Choose a later --as-of.",
    Reason.UNDATED: "Leave out --as-of, or name the dates with --column date=NAME.",
    Reason.NO_OUTCOME: "Fill in the field sheet's outcomes, and give the reports with it.",
    Reason.NOT_CHECKED: "Fill in the traps' counts, zeros included.",
    Reason.BAD_COUNT: "Name the catch with --column count=NAME, or correct the --kind.",
    Reason.OWN_OUTPUT: "Give the reports and the field sheets, not the plan's other files.",
    Reason.OBSCURED: "If the file has private coordinates, add --private-coordinates.",
    Reason.LOST_POINT: "Export the file again, or if the numbers are projected, add --crs.",
    Reason.UNVERIFIED: "To count a status as confirmed, add --confirmed VALUE.",
}


@dataclass(frozen=True)
class Intake:
    """The records, and what a report must say of where they came from."""

    #: One row for each input row, with the columns of `schema.COLUMNS`.
    records: pd.DataFrame
    #: The text of the columns that were asked for, row by row.
    shown: pd.DataFrame
    #: Each input's `file`, `sha256` and `rows`.
    inputs: list[dict[str, Any]]
    paths: list[Path]
    species: str | None
    #: For the reader of a report. They hold no text from any cell.
    notes: list[Note]
    #: The species that a plan could be for, with their numbers of rows.
    candidates: Counter[str] = field(default_factory=Counter)
    #: For each role and column, the words that were not understood, with their numbers of rows.
    unknown: dict[tuple[str, str], Counter[str]] = field(default_factory=dict)

    @property
    def excluded(self) -> dict[str, int]:
        """How many rows were excluded for each reason, commonest first."""
        return dict(counts(self.records["reason"]))

    def require_one_species(self) -> None:
        """Refuse to pool species."""
        if self.species is None and len(self.candidates) > 1:
            raise InputError(
                f"The records are of {len(self.candidates):,} species, which are never pooled: "
                f"{listed(self.candidates)}. Choose one with --species NAME."
            )

    def require_used(self) -> None:
        """Refuse to go on with no usable row."""
        if self.records["used"].any():
            return
        if self.records.empty:
            raise InputError("There are no rows below the header. Export the records again.")
        excluded = self.excluded
        lines = [
            f"No confirmed, usable record is among the {len(self.records):,} read. "
            f"Excluded: {listed(Counter(excluded), len(excluded))}."
        ]
        lines += [
            f"In {note.values['file']}, {note.values['name']!r} is blank throughout, so nothing is "
            'confirmed. To count blanks as confirmed, add --confirmed "".'
            for note in self.notes
            if note.code == "blank_status"
        ]
        if Reason.OTHER_SPECIES in excluded and self.candidates:
            lines.append(f"Choose --species from: {listed(self.candidates)}.")
        lines += self.unknown_words()
        lines += [remedy for reason, remedy in _REMEDIES.items() if reason in excluded]
        lines.append("`nestfinder check` shows how each column was understood.")
        raise InputError(" ".join(lines))

    def unknown_words(self) -> list[str]:
        """For each column, a sentence on the words that were not understood."""
        return [
            f"Unknown {role} words in {header!r}: {listed(words)}. {UNKNOWN_WORDS[role]}"
            for (role, header), words in self.unknown.items()
        ]


def load(source: Any, options: ReadOptions, *, keep: Sequence[str] = ()) -> Intake:
    """Read and screen every row. The text of the columns in `keep` joins that of `--show`."""
    intake, _ = take_in(source, options, keep)
    intake.require_one_species()
    return intake


def take_in(source: Any, options: ReadOptions, keep: Sequence[str]) -> tuple[Intake, list[Part]]:
    """Read and screen every row, of however many species."""
    show = list(dict.fromkeys([*options.show, *keep]))
    opened = open_sources(source, options, show)
    # The cells are gone, but Arrow would keep their memory, which NumPy cannot use.
    pa.default_memory_pool().release_unused()
    screened = screen(opened.parts, options)
    unknown: dict[tuple[str, str], Counter[str]] = {}
    for part in opened.parts:
        for column, words in part.unknown.items():
            unknown.setdefault(column, Counter()).update(words)
    notes = [
        *opened.notes,
        *(note for part in opened.parts for note in part.notes),
        *screened.notes,
    ]
    notes += [
        Note("unknown_words", role=role, name=name, n=words.total())
        for (role, name), words in unknown.items()
    ]
    shown = [part.shown.reindex(columns=show).astype("str") for part in opened.parts]
    intake = Intake(
        screened.records,
        pd.concat(shown, ignore_index=True),
        opened.inputs,
        opened.paths,
        screened.species,
        notes,
        screened.candidates,
        unknown,
    )
    return intake, opened.parts
