"""Whether each row is confirmed, rejected or unverified, or records an absence."""

from collections.abc import Sequence

import pandas as pd

from nestfinder.reading.cells import among, each, filled, first_of
from nestfinder.reading.columns import Columns
from nestfinder.reading.vocabulary import UNKNOWN, fold, names
from nestfinder.schema import Bools, Status

_TOPICS = {
    "status": ("status", "review", "answer", "removed"),
    "presence": ("presence", "initials", "answer"),
}
#: A nest that someone has dealt with, or means to, is a real one.
_CONFIRMING = (Status.CONFIRMED, "present", "yes", "destroyed", "standing")


def absences(columns: Columns, nests: Bools) -> Bools:
    """Which rows say that nothing was there."""
    presence = columns.meanings(columns["presence"], *_TOPICS["presence"])
    absent = among(presence, "absent", "no") & ~beside_the_point(columns, "presence", nests)
    return absent | columns.says_yes("absence")


def beside_the_point(columns: Columns, role: str, nests: Bools) -> Bools:
    """The nests, if a role's column is about hornets: a nest is one though none was seen at it."""
    return nests & (role in columns and fold(str(columns[role].name)) in names("*{hornet}*"))


def read_statuses(
    columns: Columns, reports: Bools, nests: Bools, absent: Bools, confirmed: Sequence[str]
) -> pd.Series:
    """Each row's `Status`. `confirmed` has the words of --confirmed.

    `reports` are the rows that need a verdict. A crew's own work needs none, so a blank does not
    count against it.
    """
    admitted = set(map(fold, confirmed))
    rejected, doubted = absent | columns.says_yes("rejected"), columns.says_yes("unverified")
    for role in filter(columns.__contains__, _TOPICS):
        cells = columns[role]
        judged = ~each(cells, lambda text: fold(text) in admitted, "" in admitted)
        if role == "presence":
            judged &= ~beside_the_point(columns, role, nests)
        verdict = columns.meanings(cells, *_TOPICS[role])
        # "Active" and "planned" say no to a removal, but nothing of the record.
        denied = among(columns.meanings(cells, *_TOPICS[role][:3]), Status.REJECTED, "no", "absent")
        unknown = among(verdict, UNKNOWN) | among(verdict, "no") & ~denied
        columns.note_unknown(role, cells, judged & unknown)
        doubted |= judged & ~denied & ~among(verdict, *_CONFIRMING) & (reports | filled(cells))
        rejected |= judged & denied & (role == "status")
    for cells in columns.all("status")[1:]:
        rejected |= among(columns.meanings(cells, "status", "review"), Status.REJECTED)
    titled = columns.title.status if "status" not in columns else None
    rejected |= reports & (titled == Status.REJECTED)
    doubted |= reports & (titled == Status.UNVERIFIED and "" not in admitted)
    rules = [(rejected, Status.REJECTED), (doubted, Status.UNVERIFIED)]
    return first_of(rules, Status.CONFIRMED, Status)
