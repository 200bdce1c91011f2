"""Which column of a table has which role."""

import math
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

import pandas as pd

from nestfinder.errors import InputError
from nestfinder.reading.cells import filled, number, tidy, tidy_list
from nestfinder.reading.coordinates import angle, is_grid_reference, split_pairs
from nestfinder.reading.dates import is_day
from nestfinder.reading.measures import bearing
from nestfinder.reading.tables import Table
from nestfinder.reading.vocabulary import (
    ROLES,
    SOURCES,
    UNKNOWN,
    Source,
    column_names,
    fold,
    header_keys,
    meaning,
    names,
)
from nestfinder.schema import Reason, Status
from nestfinder.species import preset

#: The ways to give a position, best first.
POSITIONS = (("latitude", "longitude"), ("position",), ("y", "x"))

_AXES = ("latitude", "longitude", "y", "x")
#: Roles that take every column that suits them, and roles that leave a column free for another.
_SEVERAL = (*_AXES, "uncertainty_m", "obscured", "removed", "species", "nest", "nest_detail")
_SHARING = (*_AXES, "origin", "nest", "nest_detail", "trap")
_AXIS_WORDS = r"^(?:geometry|decimal).*|l(?:at|ong?|ng)(?:itud(?:ine|e)?)?|easting|northing|[xy]"
_SAMPLE_ROWS = 200


def _known(*topics: str) -> Callable[[str], bool]:
    return lambda text: meaning(text, *topics) != UNKNOWN


def _reads(parse: Callable[[str], float]) -> Callable[[str], bool]:
    return lambda text: not math.isnan(parse(text))


#: Whether a cell looks as the role's cells do. Any other role's cells hold a digit.
_FITS: dict[str, Callable[[str], bool]] = {
    **dict.fromkeys(["latitude", "longitude"], _reads(lambda text: angle(text, "NSEW"))),
    **dict.fromkeys(["x", "y"], _reads(number)),
    **dict.fromkeys(["rejected", "unverified", "absence"], _known("answer")),
    "kind": lambda text: preset(text) is None and meaning(text, "kind") != UNKNOWN,
    "nest": _known("kind", "answer"),
    **dict.fromkeys(["nest_detail", "trap"], bool),
    "obscured": _known("obscured", "answer"),
    "origin": lambda text: any(source.link and re.search(source.link, text) for source in SOURCES),
    "removed": lambda text: is_day(text) or meaning(text, "removed", "answer") != UNKNOWN,
    "date": is_day,
    "presence": _known("presence", "initials", "answer"),
    "hornet": lambda text: preset(text) is None,
    "bearing_deg": _reads(bearing),
    "detection": _reads(lambda text: number(text.rstrip("% "))),
    "reason": lambda text: text in list(Reason),
}


@dataclass(frozen=True)
class _Column:
    header: str
    keys: tuple[str, ...]
    #: Its folded name, if its format may have cut that short.
    cut: str
    #: Some of its cells that are not blank, and the share of such cells.
    sample: list[str]
    share: float
    #: What its name says of it, in the vocabulary's topic "column".
    sort: str


def assign_roles(
    table: Table, source: Source, asked: Mapping[str, str], name: str
) -> dict[str, list[str]]:
    """The headers for each role, best first.

    `asked` has the user's header for some roles, or "" for none. A role goes to a column by the
    source's name for it, then by a whole name, then by a pattern, and then by its cells alone.
    """
    every = {header: _column(table, header, source) for header in table.cells}
    columns = [
        column
        for column in every.values()
        if not any(key in names(source.ignore) for key in column.keys)
        and (column.sample or not source.optional_columns)
    ]
    roles = {role: [header] for role, header in asked.items() if header}
    whole = {header: fold(header) for header in every}

    def free(among: Collection[_Column], role: str) -> list[_Column]:
        taken = {h for r, hs in roles.items() if r not in _SHARING or r in asked for h in hs}
        taken = set(roles.get(role, ())) | (taken if role not in ("origin", "nest") else set())
        return [column for column in among if column.header not in taken]

    def take(role: str, found: list[_Column]) -> None:
        if found and role not in asked and (role in _SEVERAL or role not in roles):
            chosen = found if role in _SEVERAL else found[:1]
            roles.setdefault(role, []).extend(column.header for column in chosen)

    for role, listed in source.columns.items():
        own = [c for key in names(listed).whole for c in every.values() if whole[c.header] == key]
        take(role, [c for c in free(own, role) if c.sample or source.holds])
    settled = {"status", *asked, *(role for role in _AXES if role in roles)}
    for patterns in (False, True):
        for role in ROLES:
            if role not in settled and (role in _SEVERAL or role not in roles):
                take(role, _named(free(columns, role), role, patterns=patterns))
    if {"bearing_deg", "round_trip_min"} & set(roles) and "presence" not in asked:
        # Beside flights, a hornet's A, Y or 0 is its mark, and does not say whether it was there.
        marks = _named([every[h] for h in roles.get("presence", ())], "hornet", patterns=False)
        if marks:
            take("hornet", marks)
            del roles["presence"]
    rest = [column for column in free(columns, "species") if column.sort != "other"]
    maybe = [column for column in rest if column.sort == "maybe"]
    take("presence", [column for column in maybe if _share(column, _known("presence")) == 1])
    hornets = [c for c in rest if _share(c, lambda text: bool(preset(text))) * c.share >= 0.1]
    if "species" not in roles:
        take("species", hornets)
    elif "species" not in asked:
        # What an expert took it for goes before what the reporter did.
        roles["species"][:0] = [c.header for c in hornets if c.sort in ("verdict", "maybe")]
    if not any(all(role in roles for role in way) for way in POSITIONS):
        take("position", [column for column in rest if _fits(column, "position")])
    if "status" not in asked:
        own = [every[header] for header in roles.pop("status", [])]
        own += [c for c in columns if fold(source.columns.get("status", "-")) in c.keys]
        if verdicts := _verdicts(own, free(columns, "status"), source):
            roles["status"] = verdicts

    _keep_one_position(roles, every, asked, name)
    if "date" in roles or not {"year", "month", "day"} <= set(roles):
        roles = {
            role: found for role, found in roles.items() if role not in ("year", "month", "day")
        }
    return roles


def _column(table: Table, header: str, source: Source) -> _Column:
    cells = table.cells[header]
    spread = tidy_list(cells.array[:: len(cells) // _SAMPLE_ROWS + 1].fillna("").tolist())
    sample = [text for text in spread if text]
    share = len(sample) / max(len(spread), 1)
    if not sample and len(cells) > _SAMPLE_ROWS:
        sample = tidy(pd.Series(cells.unique())).dropna()[:_SAMPLE_ROWS].tolist()
    own_name = re.sub(source.prefix, "", header)
    keys = tuple(dict.fromkeys([*header_keys(header), *header_keys(own_name)]))
    cut = fold(re.sub(r"_\d$", "", header)) if table.short_names and len(header) >= 9 else ""
    return _Column(header, keys, cut, sample, share, meaning(keys[-1], "column"))


def _share(column: _Column, test: Callable[[str], bool]) -> float:
    passed = {text for text in set(column.sample) if test(text)}
    return sum(text in passed for text in column.sample) / max(len(column.sample), 1)


def _fits(column: _Column, role: str) -> bool:
    if role == "position":
        cells = pd.Series(column.sample, dtype="str")
        paired = filled(split_pairs(cells)[0]).sum() / max(len(cells), 1)
        return paired + _share(column, is_grid_reference) >= 0.5
    return _share(column, _FITS.get(role, lambda text: any(map(str.isdigit, text)))) >= 0.5


def _named(columns: list[_Column], role: str, *, patterns: bool) -> list[_Column]:
    """The columns that suit a role, by its whole names or by its patterns, best first."""
    known, ranked = column_names(role), []
    for place, column in enumerate(columns):
        keys = column.keys
        if patterns:
            ranks = map(known.pattern_rank, keys if column.sort != "other" else ())
        else:
            keys = (
                *keys,
                *(key for key in known.whole if column.cut and key.startswith(column.cut)),
            )
            ranks = map(known.whole.get, keys)
        if (rank := min((r for r in ranks if r is not None), default=None)) is None:
            continue
        # Cut to ten characters, occurrenceID and occurrenceStatus have one name.
        certain = not known.certain.isdisjoint(keys if role == "species" else column.keys)
        # Empty columns of coordinates are rows with no position, not a table of another sort.
        given = column.sample or role in POSITIONS[0]
        if (certain and given) or _fits(column, role):
            ranked.append((rank, place, column))
    return [column for *_, column in sorted(ranked, key=lambda entry: entry[:2])]


def _verdicts(own: list[_Column], others: list[_Column], source: Source) -> list[str]:
    """The column of verdicts, and after it any others whose rejections count too.

    One that is named for verdicts is taken whatever it holds, so that its rows are not confirmed
    for want of one. It gives way to any in which verdicts are understood.
    """
    known, ranked = column_names("status").whole, []
    for column in {column.header: column for column in own + others}.values():
        rank = -1 if column in own else min(known.get(key, len(known)) for key in column.keys)
        distinct = set(column.sample)
        named = rank < len(known) or any(column.cut and k.startswith(column.cut) for k in known)
        if not named and (column.sort in ("other", "no_verdict") or len(distinct) > 20):
            continue
        named |= column.sort == "verdict" and not any(re.search(r"\d\d", t) for t in distinct)
        topics = ["status"] + ["review"] * (named or column.sort == "maybe") + ["answer"] * named
        senses = {source.meaning(text, *topics) for text in distinct}
        judged = senses & {Status.CONFIRMED, Status.REJECTED, "yes", "no"}
        mostly = _share(column, _known("status")) * column.share >= 0.5
        if named or len(judged) > 1 or (judged and (mostly or column.sort == "maybe")):
            ranked.append(((not judged, not distinct, not named, rank), column))
    ranked.sort(key=lambda entry: entry[0])
    vetoes = (c for (idle, _, nameless, _), c in ranked[1:] if not idle and not nameless)
    hinted = (c for (*_, nameless, _), c in ranked[1:] if nameless and c.sort == "maybe")
    return [column.header for _, column in ranked[:1]] + [c.header for c in (*vetoes, *hinted)]


def _keep_one_position(
    roles: dict[str, list[str]], columns: Mapping[str, _Column], asked: Collection[str], name: str
) -> None:
    """Leave the roles of the best way to give a position, each with one column."""
    found = {role: [columns[h] for h in roles.pop(role, [])] for way in POSITIONS for role in way}

    def rank(way: tuple[str, ...]) -> tuple[bool, bool]:
        empty = not all(any(column.sample for column in found[role]) for role in way)
        return not any(role in asked for role in way), empty

    for way in sorted((way for way in POSITIONS if all(map(found.get, way))), key=rank):
        chosen = found["position"] if len(way) == 1 else _pair(way, found, name)
        if chosen:
            roles.update({role: [c.header] for role, c in zip(way, chosen, strict=True)})
            return


def _pair(way: tuple[str, ...], found: Mapping[str, list[_Column]], name: str) -> list[_Column]:
    """The two columns that belong together: named alike, filled, and in degrees if so called."""

    def stem(column: _Column) -> str:
        return re.sub(_AXIS_WORDS, "", column.keys[0])

    def in_degrees(column: _Column) -> bool:
        return _share(column, lambda text: abs(angle(text, "NSEW")) <= 360) >= 0.5

    def is_named(column: _Column) -> bool:
        return any(not column_names(role).whole.keys().isdisjoint(column.keys) for role in way)

    ys, xs = (found[role] for role in way)
    pairs = [[y, x] for y in ys for x in xs if y is not x and stem(y) == stem(x)]
    pairs = pairs or [[ys[0], xs[0]]] * (ys[0] is not xs[0])
    pairs = [pair for pair in pairs if pair[0].sample] or pairs
    if way[0] == "latitude":
        pairs = [pair for pair in pairs if all(map(in_degrees, pair))] or pairs
    rivals = [pair for pair in pairs if pair[0].sample != pairs[0][0].sample]
    if rivals and not is_named(pairs[0][0]):
        first, second = (pair[way[0] == "y"].header for pair in (pairs[0], rivals[0]))
        axes = way if way[0] == "latitude" else way[::-1]
        raise InputError(
            f"{name}: {first!r} and {second!r} could both be the {axes[0]}. "
            f"Choose with --column {axes[0]}=NAME --column {axes[1]}=NAME."
        )
    return pairs[0] if pairs else []
