"""The week in words: what changed, when queens fly, and what the crews will do."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
from babel.lists import format_list

from nestfinder.analysis.crews import Rounds
from nestfinder.output.ids import shown_ids
from nestfinder.output.language import N_, _, day, distance, locale, ngettext
from nestfinder.output.messages.places import places
from nestfinder.output.messages.sites import day_and_month, nests, position
from nestfinder.schema import Note

#: A record's id, if a page may show it, its file and its row.
Label = tuple[str, str, int]

CHANGES = {
    "alert": N_("alert"),
    "found": N_("found"),
    "new": N_("new"),
    "moved": N_("moved"),
    "stronger": N_("stronger"),
    "weaker": N_("weaker"),
    "dropped": N_("dropped"),
    "same": N_("unchanged"),
}
_REASONS = {
    "stays": N_("It stays in the plan, because more nests are expected there."),
    "nothing_near": N_("No new record lies near it."),
    "elsewhere": N_(
        "No new record lies near it: the cause is the date, the options or records elsewhere."
    ),
    "outranked": N_("It now ranks {rank}."),
}


def change_table(changes: pd.DataFrame, records: pd.DataFrame) -> pd.DataFrame:
    """The changes with their `place`, and with their notes as a `reason`."""
    if changes.empty:
        return changes.drop(columns="notes").assign(place="", reason="")
    cited = {row for notes in changes["notes"] for it in notes for row in it.values.get("rows", ())}
    labels = _labels(records, sorted(cited)) if cited else {}
    table = changes.assign(place=places(changes["latitude"], changes["longitude"]))
    reasons = [" ".join(_reason(it, row, labels) for it in row.notes) for row in table.itertuples()]
    return table.drop(columns="notes").assign(reason=pd.array(reasons, dtype="str"))


def changes_headline(summary: dict[str, Any]) -> str:
    """How many sites had each change, in a plan that was compared with another."""
    counts = [
        f"{_(CHANGES[code])} {n}" for code, n in summary["changes"].items() if code != "alert"
    ]
    listed = ", ".join(counts) or _("no sites")
    if then := summary["compared_with"]["date"]:
        return _("Since the plan of {day}: {counts}.", day=day(then), counts=listed)
    return _("Since the last plan: {counts}.", counts=listed)


def queens(summary: dict[str, Any]) -> str:
    """How long it is until queens fly. Nothing, for undated records."""
    if (days := summary["days_until_queens_fly"]) is None:
        return ""
    start = day_and_month(summary["queens_fly"])
    if days <= 0:
        return _(
            "Queens have been flying since about {day}. A nest that is destroyed now may already "
            "have sent some out.",
            day=start,
        )
    wait = ngettext("{n} day", "{n} days", days)
    if days >= 14:
        wait = ngettext("{n} week", "{n} weeks", round(days / 7))
    return _(
        "About {wait} until queens fly, from {day}. A nest that is destroyed before then founds no "
        "new colonies.",
        wait=wait,
        day=start,
    )


def work(nests_to_destroy: int, searches: int) -> str:
    """Some jobs, counted."""
    parts = [
        ngettext("{n} nest to destroy", "{n} nests to destroy", nests_to_destroy)
        if nests_to_destroy
        else "",
        ngettext("{n} site to search", "{n} sites to search", searches) if searches else "",
    ]
    return format_list([part for part in parts if part], locale=locale()) or _(
        "no job within reach"
    )


def duration(hours: float) -> str:
    """A length of time, to five minutes.

    >>> duration(7.49), duration(0.2)
    ('7 h 30', '10 min')
    """
    whole, minutes = divmod(5 * max(round(hours * 12), 1), 60)
    return f"{whole} h {minutes:02}" if whole else f"{minutes} min"


def crew_totals(rounds: Rounds) -> Iterator[dict[str, Any]]:
    """For each crew: its name, its days and jobs, and their sums in words."""
    for crew in rounds.crews.itertuples():
        jobs = rounds.jobs[rounds.jobs["crew"] == crew.name]
        days, destroy = jobs.drop_duplicates("day"), int((jobs["job"] == "destroy").sum())
        yield {
            "name": crew.name,
            "days": _("{used} of {days}", used=len(days), days=crew.days),
            "work": work(destroy, len(jobs) - destroy),
            "travel": distance(days["day_m"].sum()),
            "expected": nests(jobs["expected_nests"].sum()),
        }


def rounds_notes(summary: dict[str, Any]) -> list[str]:
    """What the crews will do, what did not fit, and what one more day would add."""
    rounds = summary["rounds"]
    notes = [
        ngettext(
            "{n} crew-day: {work}. Expected finds: {expected}.",
            "{n} crew-days: {work}. Expected finds: {expected}.",
            rounds["crew_days"],
            work=work(rounds["nests"], rounds["searches"]),
            expected=nests(rounds["expected_nests"]),
        )
    ]
    if left := rounds["did_not_fit"]:
        standing = sum(name.startswith("N-") for name in left)
        jobs = work(standing, len(left) - standing)
        notes.append(
            _("Did not fit: {work} ({ids}).", work=jobs, ids=_and_more(left[:10], len(left) - 10))
        )
    if more := rounds["one_more_day"]:
        notes.append(
            _(
                "One more day for {crew} would add {work}. Expected finds on that day: {expected}.",
                crew=more["crew"],
                work=work(more["nests"], more["searches"]),
                expected=nests(more["expected_nests"]),
            )
        )
    else:
        notes.append(
            _("One more crew-day would add nothing: no job in the plan is left within reach.")
        )
    return notes


def _reason(note: Note, site: Any, labels: dict[int, Label]) -> str:
    match note:
        case Note("far", {"m": m}):
            return _(
                "Possibly a new outbreak: {place} ({position}), {distance} from any other record.",
                place=site.place,
                position=position(site),
                distance=distance(m),
            )
        case Note("records", {"kind": kind, "n": n, "latest": latest, "rows": rows, "new": new}):
            what, named = _counted(kind, n), _named([labels[row] for row in rows], n)
            if pd.notna(latest):
                what = ngettext(
                    "{what} on {day}",
                    "{what} up to {day}",
                    n,
                    what=what,
                    day=day_and_month(latest),
                )
            return (
                _("New: {what} ({records}).", what=what, records=named)
                if new
                else f"{what} ({named})."
            )
        case Note("moved", {"m": m}):
            return _("It moved {distance}.", distance=distance(round(m, -1)))
        case Note("expected", {"then": then, "now": now}):
            return _(
                "Its expected nests went from {then} to {now}.", then=nests(then), now=nests(now)
            )
        case Note("fewer_records", {"n": n}):
            return ngettext("{n} record fewer supports it.", "{n} records fewer support it.", n)
    return _(_REASONS[note.code], **note.values)


def _counted(kind: str, n: int) -> str:
    return {
        "sighting": ngettext("{n} sighting", "{n} sightings", n),
        "flight": ngettext("{n} flight", "{n} flights", n),
        "nest": ngettext("{n} nest", "{n} nests", n),
        "trap": ngettext("{n} trap with a catch", "{n} traps with a catch", n),
        "empty trap": ngettext("{n} empty trap", "{n} empty traps", n),
        "search": ngettext("{n} search with no find", "{n} searches with no find", n),
    }[kind]


def _labels(records: pd.DataFrame, rows: list[int]) -> dict[int, Label]:
    some = records.iloc[rows]
    labels = zip(shown_ids(some, records), some["file"], some["row"], strict=True)
    return dict(zip(rows, labels, strict=True))


def _named(labels: list[Label], total: int) -> str:
    """Records by their ids or, where a page may show none, by where they stand in the input."""
    names = [name for name, _file, _row in labels if pd.notna(name)]
    rows: dict[str, list[str]] = {}
    for name, file, row in labels:
        if pd.isna(name):
            rows.setdefault(file, []).append(str(row))
    names += [
        ngettext(
            "{file}, row {rows}", "{file}, rows {rows}", len(some), file=file, rows=", ".join(some)
        )
        for file, some in rows.items()
    ]
    return _and_more(names, total - len(labels))


def _and_more(names: list[str], more: int) -> str:
    listed = ", ".join(names)
    return _("{names} and {n} more", names=listed, n=more) if more > 0 else listed
