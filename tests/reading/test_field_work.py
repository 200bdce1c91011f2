import math

import pandas as pd
import pytest

import nestfinder
from nestfinder import InputError
from nestfinder.schema import Reason

SHEET = "site_id,rank,latitude,longitude,radius_m,species,outcome,date,detection,"
SHEET += "nest_latitude,nest_longitude,removed"


def sheet(*filled):
    rows = [f"S{n},{n},50.{n},4.5,500,Vespa velutina,{f}" for n, f in enumerate(filled, start=1)]
    return "\n".join([SHEET, *rows])


@pytest.mark.parametrize(
    ("header", "cells", "degrees"),
    [
        ("bearing", ["45°", "22,5", "nnw", "South-West", "360"], [45, 22.5, 337.5, 225, 360]),
        ("direction de vol", ["O", "NO", "sud-est"], [270, 315, 135]),
        ("vliegrichting", ["O", "NO", "ZZW", "zuidoost"], [90, 45, 202.5, 135]),
        ("bearing", ["SO", "SW"], [135, 225]),
        ("bearing", ["SO", "SE"], [225, 135]),
        ("bearing", ["noroeste", "nordeste", "ovest", "leste", "Südost"], [315, 45, 270, 90, 135]),
    ],
)
def test_bearings(column, header, cells, degrees):
    records = column(header, *cells)
    assert records["bearing_deg"].tolist() == degrees
    assert set(records["kind"]) == {"flight"}


def test_an_o_that_nothing_settles_is_refused(column):
    with pytest.raises(InputError, match="row 3: the O of the bearing 'SO'"):
        column("bearing", "N", "SO")


def test_magnetic_bearings_turn_by_the_declination(read):
    # Near Blaine in 2020, a compass pointed between 15 and 16.5 degrees east of north.
    text = "lat,lon,date,bearing\n49,-122.6,2020-10-01,350\n49,-122.6,,90\n49,-122.6,,400"
    records = read(text, magnetic=True)
    assert records["bearing_deg"].tolist() == pytest.approx([5.75, 105.75, 400], abs=0.75)


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("round_trip_min", ["3.5", "0,75"]),
        ("round trip", ["3:30", "0:45"]),
        ("round trip", ["3m30s", "45 s"]),
        ("round trip", ["3'30", "0.75 min"]),
        ("round trip", ["00:03:30", "0:00:45"]),
        ("round trip", ["03:30:00", "00:45:00"]),
        ("round trip", ["3:30:00 AM", "12:45:00 AM"]),
        ("round trip", ["0.145833333", "0.03125"]),
        ("round trip", ["0.002430556", "0.000520833"]),
        ("Round trip (s)", ["210", "45"]),
    ],
)
def test_round_trips(column, header, cells):
    assert column(header, *cells)["round_trip_min"].tolist() == pytest.approx([3.5, 0.75])


def test_bad_measures_have_their_reasons(column, fates):
    rows = {
        "flight;10;;;;;": "used",
        "flight;;3;;;;": "used",
        "flight;;;;;;": Reason.NO_MEASURE,
        "flight;361;3;;;;": Reason.BAD_BEARING,
        "flight;-5;;;;;": Reason.BAD_BEARING,
        "flight;uphill;;;;;": Reason.BAD_BEARING,
        "flight;10;-3;;;;": Reason.BAD_TIME,
        "flight;10;3:75;;;;": Reason.BAD_TIME,
        "trap;;;0;;;": "used",
        "trap;;;-1;7;;": Reason.BAD_COUNT,
        "trap;;;;7;;": Reason.BAD_COUNT,
        "trap;;;2;-7;;": Reason.BAD_DAYS,
        "search;;;;;;": "used",
        "search;;;;;-50;": Reason.BAD_RADIUS,
        "search;;;;;50;150": Reason.BAD_DETECTION,
    }
    records = column("kind;bearing_deg;round_trip_min;count;days;radius_m;detection", *rows)
    assert fates(records) == list(rows.values())
    assert records.loc[12, ["days", "radius_m", "detection"]].isna().all()


def test_kinds_follow_from_the_measures(column):
    traps = column("count;days", "0;7", "3;2 weeks")
    assert traps[["kind", "count", "days", "used"]].to_numpy().tolist() == [
        ["trap", 0, 7, True],
        ["trap", 3, 14, True],
    ]
    assert column("count", "3")["kind"].tolist() == ["sighting"]
    assert column("dirección", "Calle Mayor 12")["kind"].tolist() == ["sighting"]


def test_detection_as_a_fraction_or_a_percentage(column):
    records = column("radius_m;detection", "100;0.8", "100;80", "100;80 %", "100;0,8", "100;1")
    assert records["detection"].tolist() == pytest.approx([0.8, 0.8, 0.8, 0.8, 1])
    assert set(records["kind"]) == {"search"}


def test_a_crews_own_work_needs_no_verdict(column):
    records = column("kind;status;count", "sighting;;", "trap;;0", "search;;", "trap;rejected;1")
    assert records["used"].tolist() == [False, True, True, False]


def test_a_field_sheet_reads_back(read, fates):
    records = read(
        sheet(
            "Nothing found,2024-08-13,70%,,,",
            "nest,2024-08-13,,50.21,4.51,no",
            "yes,2024-08-13,,,,2024-08-14",
            ",,,,,",
            "rained off,,,,,",
            ",2024-08-13,,50.71,4.51,",
        )
    )
    assert fates(records) == [
        *("used", "used", "used", Reason.NO_OUTCOME, Reason.UNKNOWN_OUTCOME),
        "used",
    ]
    search, placed, unplaced, blank = (records.iloc[n] for n in range(4))
    assert (search["kind"], search["radius_m"], search["detection"]) == ("search", 500, 0.7)
    assert (placed["kind"], placed["latitude"], placed["standing"]) == ("nest", 50.21, True)
    assert math.isnan(placed["uncertainty_m"])
    assert (unplaced["kind"], unplaced["latitude"], unplaced["uncertainty_m"]) == (
        "nest",
        50.3,
        500,
    )
    assert (blank["site_id"], blank["latitude"]) == ("S4", 50.4)
    assert records["id"].isna().all()


def test_an_untouched_sheet_is_no_evidence_on_any_day(read, fates):
    assert fates(read(sheet(",,,,,"), as_of="2024-08-01")) == [Reason.NO_OUTCOME]


def test_a_site_can_be_searched_twice_but_a_sheet_counts_once(read, fates):
    first, second = sheet("nothing,2024-08-13,,,,"), sheet("nothing,2024-08-20,,,,")
    assert fates(read(first, second, first)) == ["used", "used", Reason.DUPLICATE]


def test_an_outcome_column_alone_makes_no_field_sheet(column):
    assert column("outcome", "no", "")["kind"].tolist() == ["sighting"] * 2


@pytest.mark.parametrize("marks", [["A", "B"], ["Y", "N"], [0, 1], ["P", "A"]])
def test_a_flights_mark_is_never_read_as_an_absence(marks):
    flights = pd.DataFrame(
        {"hornet": marks, "bearing_deg": [40, 50], "latitude": 51, "longitude": 4}
    )
    records = nestfinder.read(flights)
    assert records.used.all()
    assert records.hornet.nunique() == 2
