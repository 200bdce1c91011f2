"""The text of `nestfinder check`."""

import textwrap
from collections import Counter

from nestfinder.errors import InputError
from nestfinder.output.messages.reading import notes
from nestfinder.reading.intake import Intake
from nestfinder.reading.parts import Part
from nestfinder.reading.sources import TableError
from nestfinder.reading.taxa import counts, listed
from nestfinder.reading.vocabulary import ROLES

_WIDTH = 96
_ORDERS = {"dmy": "day", "mdy": "month"}
_CORRECTIONS = """To correct a guess
  --column ROLE=NAME    give a role to another column, or with no NAME, to none
  --confirmed VALUE     count a status as confirmed
  --species NAME        keep one species, or declare it
  --kind KIND           say what the rows are: sighting, nest, flight, trap or search
  --crs CRS             name the system of projected coordinates
  --date-order dmy|mdy  say which comes first where the dates do not show it"""


def table_error_text(error: TableError) -> str:
    """The error, followed by how the columns of its table were understood."""
    columns = error.columns
    account = "\n".join(_roles(columns.roles, columns.headers))
    return f"{error}\n\nThe columns of {columns.name}:\n{account}"


def check_text(intake: Intake, parts: list[Part]) -> str:
    """How each table was understood, and which rows would be used."""
    records = intake.records
    used = records["used"]
    remarks = intake.unknown_words() + notes(n for n in intake.notes if n.code != "unknown_words")
    try:
        intake.require_one_species()
        intake.require_used()
        verdict = f"{used.sum():,} of {len(records):,} rows would be used."
    except InputError as error:
        verdict = f"No report can be made yet. {str(error).partition(' `nestfinder')[0]}"
    sections = [
        *map(_table, parts),
        _counts("Status", counts(records["status"])),
        _counts("Species", counts(records["species"])),
        _counts("Usable, by kind", counts(records["kind"][used])),
        _counts("Excluded, by reason", Counter(intake.excluded), most=len(intake.excluded)),
        "\n".join(["Notes", *(_wrap(remark, "  ") for remark in remarks)]) if remarks else "",
        _CORRECTIONS,
        _wrap(verdict),
    ]
    return "\n\n".join(filter(None, sections))


def _table(part: Part) -> str:
    origin = f", from {part.source}" if part.source else ""
    lines = [f"{part.name}: {len(part.records):,} rows{origin}", *_roles(part.roles, part.headers)]
    days = part.records["date"].dropna()
    if len(days):
        order = f", read with the {_ORDERS[part.date_order]} first" if part.date_order else ""
        lines.append(f"  Dates run from {days.min():%Y-%m-%d} to {days.max():%Y-%m-%d}{order}.")
    north, east = part.records["latitude"].dropna(), part.records["longitude"].dropna()
    if len(north):
        lines.append(
            f"  Positions centre on latitude {north.median():.3f}, longitude {east.median():.3f}."
        )
    return "\n".join(lines)


def _roles(roles: dict[str, list[str]], headers: list[str]) -> list[str]:
    lines = [f"  {role:<18}{', '.join(roles[role])}" for role in ROLES if role in roles]
    taken = {header for found in roles.values() for header in found}
    if rest := [header for header in headers if header not in taken]:
        lines.append(_wrap(", ".join(rest), f"  {'(not used)':<18}"))
    return lines


def _counts(title: str, found: Counter[str], most: int = 8) -> str:
    if len(found) > most:
        return f"{title}\n{_wrap(listed(found), '  ')}"
    lines = [f"  {number:>9,}  {value}" for value, number in found.most_common()]
    return "\n".join([title, *lines]) if lines else ""


def _wrap(text: str, lead: str = "") -> str:
    return textwrap.fill(
        text, _WIDTH, initial_indent=lead, subsequent_indent=" " * len(lead), break_on_hyphens=False
    )
