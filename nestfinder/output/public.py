"""A map for a website: confirmed reports, counted on a grid that owes nothing to the records.

Positions become squares in `_counts`, and nothing after it sees a record.
"""

from datetime import date

import numpy as np
import pandas as pd

from nestfinder import seasons
from nestfinder.analysis.results import Results
from nestfinder.output.language import language
from nestfinder.output.maps import OfflineMap
from nestfinder.output.page import json_columns, render
from nestfinder.schema import Floats, Kind, Reason
from nestfinder.spatial.places import nearest_towns

#: A square is this part of a degree high, which is 2.8 km, and at least as wide.
ROWS_PER_DEG = 40
LISTED_TOWNS = 10
#: These rows are confirmed, and left out of a plan only for where they lie among the others.
_BY_POSITION = [Reason.SAME_NEST, Reason.OUTLIER]


def public_html(results: Results) -> str:
    """The page, in the options' language. It holds no site, id, position or name of a file."""
    squares, day = _counts(results.records, results.options.as_of)
    middles = squares["south"] + 0.5 / ROWS_PER_DEG, squares["west"] + squares["width"] / 2
    now = squares[["hornets", "nests"]]
    towns = now.groupby(nearest_towns(*middles)["town"]).sum()
    towns = towns.loc[towns.sum(axis="columns").nlargest(LISTED_TOWNS).index]
    with language(results.options.language):
        chart = OfflineMap(
            results.options,
            latitude=middles[0],
            longitude=middles[1],
            data={"squares": json_columns(squares.round(5)), "height": 1 / ROWS_PER_DEG},
            assets=["public.js"],
        )
        return render(
            "public.html",
            map=chart.parts(),
            species=results.summary["species"],
            day=day,
            totals=squares[["hornets", "nests", "earlier"]].sum(),
            occupied=int(now.any(axis="columns").sum()),
            towns=towns[towns.any(axis="columns")],
        )


def _counts(records: pd.DataFrame, as_of: date | None) -> tuple[pd.DataFrame, pd.Timestamp]:
    """The occupied squares, busiest first, with their counts, and the day that they run to."""
    records = records[records["used"] | records["reason"].isin(_BY_POSITION)]
    nest = records["kind"] == Kind.NEST
    caught = (records["kind"] == Kind.TRAP) & (records["count"] != 0)
    records = records[nest | caught | records["kind"].isin([Kind.SIGHTING, Kind.FLIGHT])]
    days, nest = seasons.seen(records), nest[records.index]
    squares = _squares(records["latitude"].to_numpy(), records["longitude"].to_numpy())
    day = pd.Timestamp(as_of) if as_of else days.max()
    south = squares["south"]
    earlier = seasons.season(days, south) < seasons.season(day.to_datetime64(), south)
    nest = nest.to_numpy()
    squares = squares.assign(hornets=~nest & ~earlier, nests=nest & ~earlier, earlier=earlier)
    squares = squares.groupby(["south", "west", "width"], as_index=False).sum()
    order = np.argsort(-(squares["hornets"] + squares["nests"]), kind="stable")
    return squares.iloc[order].reset_index(drop=True), day


def _squares(latitude: Floats, longitude: Floats) -> pd.DataFrame:
    """Each position's square. All within one whole degree of latitude have one width."""
    row = np.minimum(np.floor(latitude * ROWS_PER_DEG), 90 * ROWS_PER_DEG - 1)
    poleward = np.abs(row // ROWS_PER_DEG + 0.5) + 0.5
    width = 360 / np.maximum(np.floor(360 * ROWS_PER_DEG * np.cos(np.radians(poleward))), 1)
    west = np.floor((longitude + 180) % 360 / width) * width - 180
    return pd.DataFrame({"south": row / ROWS_PER_DEG, "west": west, "width": width})
