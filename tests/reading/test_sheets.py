import openpyxl
import pandas as pd
import pytest

import nestfinder
from nestfinder import InputError
from nestfinder.options import ReadOptions
from nestfinder.output.messages.reading import notes
from nestfinder.reading import load
from nestfinder.schema import Reason

SITE = {"site_id": "S-DP79N", "latitude": 50.9, "longitude": 4.4, "radius_m": 500, "outcome": None}
NEST = SITE | {"site_id": "N-4RCMP", "radius_m": None, "job": "destroy", "day": 2}
REGISTER = "date,lat,lon,kind,removed\n2024-08-01,50.9,4.4,nest,no"
OUTCOMES = {
    ("search", False): ["nothing", "Rien", "niets gevonden", "nichts", "nada"],
    ("nest", True): ["nest", "nid trouvé", "nest gevonden", "Nest gefunden", "nido"],
    ("nest", False): ["destroyed", "nid détruit", "vernietigd", "zerstört", "destruido"],
    ("sighting", False): [
        *("hornets seen", "frelons vus", "hoornaars gezien", "Hornissen gesehen", "avispas vistas")
    ],
}


def sheet(row=SITE, **filled):
    return pd.DataFrame([row | filled])


@pytest.mark.parametrize(("meant", "words"), OUTCOMES.items())
def test_outcomes_in_five_languages(meant, words):
    rows = [SITE | {"latitude": 50 + n / 10, "outcome": word} for n, word in enumerate(words)]
    records = nestfinder.read(pd.DataFrame(rows))
    assert records["used"].all()
    assert set(zip(records["kind"], records["standing"], strict=True)) == {meant}


@pytest.mark.parametrize(
    "word", ["No access", "pas d’accès", "geen toegang", "kein Zugang", "sin acceso"]
)
def test_no_access_is_no_evidence(word, days):
    records = nestfinder.read(sheet(outcome=word, date="2024-08-30"))
    assert records[["reason", "site_id"]].iloc[0].tolist() == [Reason.NO_ACCESS, "S-DP79N"]
    assert days(records["date"]) == ["2024-08-30"]


@pytest.mark.parametrize(
    ("filled", "standing", "removed"),
    [
        ({"outcome": "destroyed", "date": "2024-08-09"}, False, "2024-08-09"),
        ({"outcome": "destroyed"}, False, ""),
        ({"outcome": "nothing", "date": "2024-08-09"}, False, "2024-08-09"),
        ({"removed": "2024-08-10"}, False, "2024-08-10"),
        ({"outcome": "nest", "date": "2024-08-09"}, True, ""),
        ({"outcome": "no access", "date": "2024-08-09"}, True, ""),
        ({}, True, ""),
    ],
)
def test_a_sheet_has_the_last_word_on_a_standing_nest(write, days, filled, standing, removed):
    for order in (1, -1):
        records = nestfinder.read([write(REGISTER), sheet(NEST, **filled)][::order])
        nest = records[records["used"]]
        assert (nest["standing"].tolist(), days(nest["removed"])) == ([standing], [removed])


def test_a_later_report_with_a_blank_does_not_raise_a_destroyed_nest(write):
    register = "date,lat,lon,kind,removed\n2024-08-20,50.9,4.4,nest,\n2024-08-01,51,4,nest,yes"
    done = sheet(NEST, outcome="destroyed", date="2024-08-09")
    records = nestfinder.read([write(register), done])
    assert not records["standing"][records["used"]].any()


def test_nothing_beside_a_nests_position_is_refused():
    with pytest.raises(InputError, match="row 1: the outcome is that nothing"):
        nestfinder.read(sheet(outcome="nothing", nest_latitude=50.9, nest_longitude=4.4))


def test_a_crews_workbook(tmp_path, days):
    row = SITE | {"outcome": "hornets seen", "date": pd.Timestamp("2024-08-03"), "crew": "North"}
    row |= {"hours": "2h30", "job": "search", "day": 1, "stop": 2, "place": "2 km N of Town"}
    book = openpyxl.Workbook()
    for cells in (row.keys(), row.values()):
        book.active.append(list(cells))
    book.create_sheet("Help").append(["Write the outcome"])
    book.save(tmp_path / "crew.xlsx")
    records = nestfinder.read(tmp_path / "crew.xlsx")
    found = records[["used", "crew", "hours", "uncertainty_m"]].iloc[0].tolist()
    assert (found, days(records["date"])) == ([True, "North", 2.5, 500], ["2024-08-03"])


@pytest.mark.parametrize("written", ["02/09/2024", "09/02/2024"])
def test_the_plans_day_settles_a_crews_date(write, days, written):
    done = sheet(outcome="nothing", date=written)
    reports = write("date,lat,lon\n2024-08-01,50.9,4.4\n2024-08-27,50.9,4.4")
    for source, options in (
        (done.assign(planned="2024-08-27"), {}),
        ([done, reports], {}),
        (done, {"as_of": "2024-09-05"}),
    ):
        assert days(nestfinder.read(source, **options)["date"])[0] == "2024-09-02"


def test_a_date_that_fits_both_ways_is_still_refused(write):
    reports = write("date,lat,lon\n2024-08-01,50.9,4.4\n2024-09-07,50.9,4.4")
    with pytest.raises(InputError, match="--date-order"):
        nestfinder.read([sheet(outcome="nothing", date="08/09/2024"), reports])


@pytest.mark.parametrize(
    ("filled", "options", "reason"),
    [
        ({"outcome": "nest", "date": "2024-09-02"}, {"as_of": "2024-09-01"}, Reason.LATER),
        ({"outcome": "nest"}, {"as_of": "2024-09-01"}, Reason.UNDATED),
        ({"date": "2024-09-02", "detection": 0.5}, {}, Reason.NO_OUTCOME),
    ],
)
def test_work_that_is_not_used_is_mentioned(filled, options, reason):
    said = notes(load(sheet(**filled), ReadOptions(**options)).notes)
    assert said == [f"Rows of table that are not used ({reason}): 1, the first in row 1."]
    assert not load(sheet(), ReadOptions(**options)).notes


@pytest.mark.parametrize(
    ("header", "cells", "chances"),
    [
        ("detection (%)", ["80", "1", "0.5"], [0.8, 0.01, 0.005]),
        ("detection", ["80", "1"], [0.8, 0.01]),
        ("detection", ["0.8", "1"], [0.8, 1]),
    ],
)
def test_a_column_of_detections_has_one_unit(column, header, cells, chances):
    records = column(f"radius_m;{header}", *(f"100;{cell}" for cell in cells))
    assert records["detection"].tolist() == pytest.approx(chances)


@pytest.mark.parametrize(
    ("filled", "message"),
    [
        ({"detection": "poor"}, "detection 'poor' is no number"),
        ({"detection (%)": 0.8}, "headed as percentages"),
        ({"planned": "2023-08-27", "date": "2024-08-29"}, "far from the day in the column planned"),
        ({"radius_m": "500 km"}, "over the limit of 20 km"),
    ],
)
def test_a_search_that_cannot_be_weighed_is_refused(filled, message):
    with pytest.raises(InputError, match=message):
        nestfinder.read(sheet(outcome="nothing", **filled))


def test_a_trap_sheet_reads_back(read, fates):
    head = "trap_id,latitude,longitude,species,date,days,count"
    filled = ["2024-08-13,14,0", ",,", "2024-08-13,14,"]
    rows = [f"T{n},50.{n},4.4,Vespa velutina,{cells}" for n, cells in enumerate(filled)]
    text = "\n".join([head, *rows])
    assert fates(read(text)) == ["used", Reason.NOT_CHECKED, Reason.BAD_COUNT]
    assert read(text, text)["used"].sum() == 1
    untouched = read(f"{head}\n{rows[1]}").iloc[0]
    assert untouched[["kind", "id", "reason"]].tolist() == ["trap", "T1", Reason.NOT_CHECKED]


def test_a_row_of_totals_is_no_work(fates):
    rows = [SITE | {"outcome": "nothing"}, SITE | {"outcome": "nothing", "latitude": 51}]
    total = {"site_id": "Total", "latitude": 101.9, "longitude": 8.8, "nest_latitude": 0}
    assert fates(nestfinder.read(pd.DataFrame([*rows, total]))) == ["used", "used", Reason.TOTAL]


def test_a_sheet_keeps_its_axes_beside_reports_that_were_swapped():
    swapped = pd.DataFrame({"latitude": [4.4], "longitude": [50.9]})
    columns = {"latitude": "longitude", "longitude": "latitude"}
    records = nestfinder.read([swapped, sheet(outcome="nothing")], columns=columns)
    assert records["latitude"].tolist() == [50.9, 50.9]
