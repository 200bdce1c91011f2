"""A table's cells, by role."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import cached_property

import numpy as np
import pandas as pd

from nestfinder.reading.cells import among, blanks, categories, filled, labels, no_text, tidy
from nestfinder.reading.roles import POSITIONS, assign_roles
from nestfinder.reading.tables import Table
from nestfinder.reading.titles import read_title
from nestfinder.reading.vocabulary import UNKNOWN, fold, languages, source_of
from nestfinder.schema import Bools


class Columns:
    """A table, and the roles of its columns. Cells come tidied, as categoricals.

    `asked` has the name in --column for some roles, and `name` is the table's in messages.
    """

    def __init__(self, table: Table, asked: Mapping[str, str], name: str) -> None:
        self.table, self.name = table, name
        self.headers: list[str] = list(table.cells.columns)
        self.roles: dict[str, list[str]] = {}
        #: The column that the user gave each role to, or "" for none.
        self.asked = {r: self.find(n) or "" for r, n in asked.items() if not n or self.find(n)}
        self.source = source_of([*self.headers, *filter(self.asked.get, self.asked)])
        if self.source.holds in ("sheet", "results"):
            # An option that swaps the reports' axes is not meant for what nestfinder wrote.
            self.asked = {r: h for r, h in self.asked.items() if h not in POSITIONS[0]}
        self.roles = assign_roles(table, self.source, self.asked, name)
        self.title = read_title(table.title)
        #: For each role and header, the words that were not understood, with their numbers of rows.
        self.unknown: dict[tuple[str, str], Counter[str]] = {}
        self._cells: dict[str, pd.Series] = {}
        self._blank = blanks(len(self)).set_axis(table.cells.index)

    def __len__(self) -> int:
        return len(self.table.cells)

    def __contains__(self, role: str) -> bool:
        return role in self.roles

    def __getitem__(self, role: str) -> pd.Series:
        """The cells of a role's first column: all blank if it has none."""
        return self.cells(self.roles[role][0]) if role in self else self._blank

    def all(self, role: str) -> list[pd.Series]:
        """The cells of each column that has this role."""
        return [self.cells(header) for header in self.roles.get(role, [])]

    def cells(self, header: str) -> pd.Series:
        """The cells of a column."""
        if header not in self._cells:
            self._cells[header] = categories(self.table.cells[header])
        return self._cells[header]

    def text(self, role: str) -> pd.Series:
        """A role's cells as text, which is quicker where few of them repeat."""
        if role not in self:
            return no_text(self._blank.index)
        return tidy(self.table.cells[self.roles[role][0]])

    def has(self, role: str) -> Bools:
        """Which rows have something for a role."""
        return filled(self[role]) if role in self else self.none()

    def none(self) -> Bools:
        """A mask of no rows."""
        return np.zeros(len(self), dtype=bool)

    def meanings(self, cells: pd.Series, *topics: str) -> pd.Series:
        """What each cell means in the first of these topics that knows it."""
        return labels(cells, lambda text: self.source.meaning(text, *topics))

    def says_yes(self, role: str) -> Bools:
        """Which rows answer yes in a role's column."""
        return among(self.meanings(self[role], "answer"), "yes")

    def note_unknown(self, role: str, cells: pd.Series, rows: Bools) -> None:
        """Count the cells of these rows among the words that were not understood."""
        if rows.any():
            counts = cells[rows].value_counts()
            self.unknown[role, str(cells.name)] = Counter(counts[counts > 0].to_dict())

    def read(self, role: str, *topics: str, rows: Bools | bool = True) -> pd.Series:
        """A role's meanings. Unknown words in these rows are noted."""
        found = self.meanings(self[role], *topics)
        self.note_unknown(role, self[role], among(found, UNKNOWN) & rows)
        return found

    def find(self, name: str) -> str | None:
        """The column that a user means by a name: its own in any spelling, or its role's."""
        if name in self.headers:
            return name
        alike = [header for header in self.headers if name and fold(header) == fold(name)]
        return next(iter(alike + self.roles.get(name, [])), None)

    @property
    def position(self) -> tuple[str, ...]:
        """The roles that give the position, if any do."""
        return next((way for way in POSITIONS if way[0] in self), ())

    @cached_property
    def thousands(self) -> str:
        """The mark that makes a thousand of 1,000 or 1.000: the one that positions do not use."""
        sample = " ".join(self.table.cells[self.roles[self.position[0]][0]].iloc[:200].dropna())
        return "." if "," in sample and not re.search(r"\.\d+(?![\d.,])", sample) else ","

    @cached_property
    def side_of_o(self) -> str | None:
        """What O stands for in the header's language: Oost and Ost, or Ouest, Oeste and Ovest."""
        sides = {"E" if code in ("nl", "de") else "W" for code in languages(self.headers)}
        return sides.pop() if len(sides) == 1 else None
