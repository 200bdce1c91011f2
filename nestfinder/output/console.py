"""A plan as text, for a terminal."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from nestfinder.output.language import percent
from nestfinder.output.messages import odds, reading, week

#: No list is longer than this. The files have the rest.
MOST_LINES = 20


def describe(
    summary: dict[str, Any], sites: pd.DataFrame, changes: pd.DataFrame, replays: pd.DataFrame
) -> str:
    """The counts, the changes, the sites, the work and the notes. `replays` is the track record."""
    excluded = reading.excluded(summary["excluded"])
    when = f"as of {summary['date']}" if summary["date"] else "undated"
    opening = [
        f"Read {summary['rows_read']:,} rows and used {summary['rows_used']:,}"
        + (f" (excluded: {excluded})." if excluded else "."),
        f"{summary['species'] or 'Species not stated'}, {when}. "
        f"Expected nests in the circles: {summary['expected_nests']:.2f} "
        f"(90% interval {summary['expected_nests_low']:,} to {summary['expected_nests_high']:,}).",
        odds.track_record(replays),
        week.queens(summary),
    ]
    standing = [
        f"Found, to destroy: {nest['latitude']:.5f}, {nest['longitude']:.5f} ({nest['site_id']})"
        for nest in summary["found_to_destroy"]
    ]
    returning = [
        f"{site.site_id}: {site.note}." for site in sites.dropna(subset="note").itertuples()
    ]
    paragraphs = [
        opening,
        list(_changes(summary, changes)),
        [_table(sites)] if len(sites) else [],
        [*_first(returning, "sites.csv"), *_first(standing, "the field sheet")],
        week.rounds_notes(summary) if summary["rounds"] else [],
        summary["notes"],
    ]
    return "\n\n".join("\n".join(filter(None, lines)) for lines in paragraphs if lines)


def _changes(summary: dict[str, Any], changes: pd.DataFrame) -> Iterator[str]:
    alerts = changes["change"] == "alert"
    yield from _first(
        [f"ALERT {it.site_id}. {it.reason}" for it in changes[alerts].itertuples()], "changes.csv"
    )
    if summary["compared_with"]:
        yield week.changes_headline(summary)
        changed = changes[~alerts & (changes["change"] != "same")].itertuples()
        yield from _first(
            [f"  {it.change:8} {it.site_id}  {it.reason}" for it in changed], "changes.csv"
        )


def _table(sites: pd.DataFrame) -> str:
    columns = ["rank", "site_id", "latitude", "longitude", "chance", "expected_nests", "evidence"]
    columns += [name for name in ("sightings", "flights", "traps") if sites[name].any()]
    degrees = "{:.5f}".format
    formats = {
        "latitude": degrees,
        "longitude": degrees,
        "chance": percent,
        "expected_nests": "{:.2f}".format,
    }
    return sites[[*columns, "place"]].to_string(index=False, formatters=formats)


def _first(lines: list[str], rest: str) -> list[str]:
    more = len(lines) - MOST_LINES
    return lines[:MOST_LINES] + [f"... and {more:,} more in {rest}."] * (more > 0)
