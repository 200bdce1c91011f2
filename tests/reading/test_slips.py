import numpy as np
import pandas as pd
import pytest

import nestfinder
from nestfinder import InputError
from nestfinder.schema import Reason

GHENT, VIGO, JERSEY, AUCKLAND = (51.05, 3.72), (42.22, -8.68), (49.21, -2.13), (-36.79, 174.72)
SAVANNAH, MAINZ = (32.05, -81.1), (49.99, 8.25)


def reports(place=GHENT, n=40, first="2023-07-10"):
    """Simulated sightings within about a kilometre, one a day."""
    spread = np.random.default_rng(n).normal(0, 0.005, (2, n))
    return pd.DataFrame(
        {"lat": place[0] + spread[0], "lon": place[1] + spread[1]}
        | {"date": pd.date_range(first, periods=n).astype(str)}
    )


def together(*tables):
    return pd.concat(tables, ignore_index=True)


SLIPS = [
    (VIGO, lambda y, x: (y, -x), Reason.LOST_SIGN),
    (JERSEY, lambda y, x: (y, -x), Reason.LOST_SIGN),
    (SAVANNAH, lambda y, x: (y, -x), Reason.LOST_SIGN),
    (AUCKLAND, lambda y, x: (-y, x), Reason.LOST_SIGN),
    (GHENT, lambda y, x: (x, y), Reason.SWAPPED),
    (MAINZ, lambda y, x: (x, y), Reason.SWAPPED),
    (GHENT, lambda y, x: (y, x * 10), Reason.MISPLACED_POINT),
    (GHENT, lambda y, x: (y, 0 * x), Reason.PLACEHOLDER),
    (GHENT, lambda y, x: (y, y), Reason.PLACEHOLDER),
]


@pytest.mark.parametrize("rows", [1, 9])
@pytest.mark.parametrize(("place", "slip", "reason"), SLIPS)
def test_rows_that_slipped(fates, place, slip, reason, rows):
    table = reports(place)
    table.iloc[:rows, :2] = np.transpose(slip(table["lat"][:rows], table["lon"][:rows]))
    assert fates(nestfinder.read(table)) == [reason] * rows + ["used"] * (40 - rows)


def test_the_rows_at_sea_are_the_slip_even_if_they_are_most(fates):
    table = reports()
    table.iloc[:30, :2] = table.iloc[:30, 1::-1].to_numpy(copy=True)
    assert fates(nestfinder.read(table)) == [Reason.SWAPPED] * 30 + ["used"] * 10


def test_a_lone_row_far_out_at_sea(fates):
    assert fates(nestfinder.read(together(reports(), reports((54.05, 3.72), 1))))[-2:] == [
        "used",
        Reason.AT_SEA,
    ]


@pytest.mark.parametrize(
    ("place", "meant", "message"),
    [
        (GHENT[::-1], GHENT, 'swapped. Add --column "latitude=lon"'),
        (MAINZ[::-1], MAINZ, "swapped"),
        (SAVANNAH[::-1], SAVANNAH, "swapped"),
        ((42.22, 8.0), None, "minus sign"),
        ((36.79, 174.72), None, "minus sign"),
        ((32.05, 81.1), None, "minus sign"),
    ],
)
def test_a_whole_file_that_slipped_is_refused(place, meant, message):
    with pytest.raises(InputError, match=message):
        nestfinder.read(reports(place))
    assert nestfinder.read(reports(place), crs="EPSG:4326")["used"].all()
    if meant:
        records = nestfinder.read(reports(place), columns={"latitude": "lon", "longitude": "lat"})
        assert records["latitude"].mean() == pytest.approx(meant[0], abs=0.01)


@pytest.mark.parametrize(
    "places",
    [
        pytest.param([GHENT, SAVANNAH], id="an outbreak on another continent"),
        pytest.param([GHENT, (47.5, 19.05)], id="an outbreak far inland"),
        pytest.param([(49.2, -0.35), (49.2, 0.35)], id="both sides of Greenwich"),
        pytest.param([(47.2, -1.55), (47.0, 1.9)], id="far to both sides of Greenwich"),
        pytest.param([(53.55, 10.0), (54.182, 7.885)], id="a small island"),
        pytest.param([GHENT, (55.0, 3.0)], id="an island that the map lacks"),
        pytest.param([(-16.8, 179.95), (-16.8, -179.95)], id="both sides of the 180th meridian"),
        pytest.param([(67.9, 22.0)], id="far from any town"),
        pytest.param([(30.0, -40.0)], id="made-up positions at sea"),
    ],
)
def test_genuine_places_are_kept(places):
    table = together(*(reports(place, n) for place, n in zip(places, (40, 4), strict=False)))
    assert nestfinder.read(table)["used"].all()


def test_a_row_on_the_meridian_itself_is_kept():
    table = reports((51.48, 0.01))
    table.loc[0, "lon"] = 0
    assert nestfinder.read(table)["used"].all()


@pytest.mark.parametrize("typed", ["2024-07-30", "2023-12-30"])
@pytest.mark.parametrize("sorted_after", [False, True])
def test_a_date_out_of_turn_is_dropped(typed, sorted_after):
    table = reports().assign(id=range(40))
    table.loc[20, "date"] = typed
    records = nestfinder.read(table.sort_values("date") if sorted_after else table.iloc[::-1, :3])
    assert records["used"].all() and records["date"].isna().sum() == 1
    assert records["date"].max() == pd.Timestamp("2023-08-18")


@pytest.mark.parametrize("row", [0, 20, 39])
def test_one_row_a_year_on_needs_a_word_where_order_cannot_tell(row):
    table = reports()
    table.loc[row, "date"] = day = table["date"][row].replace("2023", "2024")
    table = table if row != 20 else table.sample(frac=1, random_state=1)
    with pytest.raises(InputError, match=f"{day} alone would start a new season.*--as-of {day}"):
        nestfinder.read(table)
    assert nestfinder.read(table, as_of=day)["date"].notna().all()


@pytest.mark.parametrize(("n", "first"), [(1, "2024-05-02"), (3, "2024-05-02"), (3, "2024-08-16")])
def test_the_first_rows_of_a_new_season_keep_their_dates(n, first):
    old, new = reports(), reports(n=n, first=first)
    both = together(old, new)
    for source in (both, both[::-1], both.sample(frac=1, random_state=0), [old, new]):
        assert nestfinder.read(source)["date"].notna().all()


def test_a_mistyped_year_in_a_short_file_beside_the_reports(days):
    short = reports(n=3).assign(date=["2023-08-01", "2024-08-03", "2023-08-07"])
    assert days(nestfinder.read([reports(), short])["date"])[-2] == ""


@pytest.mark.parametrize(
    "boxes",
    [
        pytest.param([(46.6, -1.4, 48, 0, 3000), (46.6, 0, 48, 3, 1200)], id="across Greenwich"),
        pytest.param([(42.3, -8.4, 43.3, -7, 2000), (43.85, 7.3, 44.1, 7.9, 60)], id="two ranges"),
        pytest.param([(45, 45, 49, 49, 3000)], id="across the diagonal, and half at sea"),
    ],
)
def test_wide_ranges_that_mirror_each_other_are_kept(boxes):
    rng = np.random.default_rng(0)
    points = np.concatenate([rng.uniform(box[:2], box[2:4], (box[4], 2)) for box in boxes])
    assert nestfinder.read(pd.DataFrame(points, columns=["lat", "lon"]))["used"].all()
