"""A plan as text, for a terminal."""

from typing import Any

import pandas as pd

from nestfinder.output.messages import reading


def describe(summary: dict[str, Any], sites: pd.DataFrame) -> str:
    """The counts, the sites and the notes, from a summary that has been worded."""
    excluded = reading.excluded(summary["excluded"])
    columns = ["rank", "site_id", "latitude", "longitude", "chance", "expected_nests", "evidence"]
    formats = {
        "latitude": "{:.5f}",
        "longitude": "{:.5f}",
        "chance": "{:.0%}",
        "expected_nests": "{:.2f}",
    }
    table = sites[
        columns + [c for c in ("sightings", "flights", "traps") if sites[c].any()]
    ].to_string(index=False, formatters={name: form.format for name, form in formats.items()})
    when = f"as of {summary['date']}" if summary["date"] else "undated"
    lines = [
        f"Read {summary['rows_read']:,} rows and used {summary['rows_used']:,}"
        + (f" (excluded: {excluded})." if excluded else "."),
        f"{summary['species'] or 'Species not stated'}, {when}. "
        f"Expected nests in the circles: {summary['expected_nests']:.2f}.",
        *(["", table, ""] if len(sites) else []),
        *(
            f"Found, to destroy: {n['latitude']:.5f}, {n['longitude']:.5f}"
            for n in summary["found_to_destroy"][:20]
        ),
        *summary["notes"],
    ]
    return "\n".join(lines).rstrip()
