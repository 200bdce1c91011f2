from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nestfinder
from nestfinder import InputError
from nestfinder.reading.dates import span
from nestfinder.schema import Reason

THIRTEENTH = [
    *("2024-08-13", "2024/8/13", "20240813", "13/08/2024", "8/13/2024", "13.08.24", "13-8-2024"),
    *("13 Aug 2024", "August 13th, 2024", "13-Aug-24", "mar. 13 août 2024", "13 de agosto de 2024"),
    *("45517", "45517.75", "45517,75", "1723550400", "1723550400000", "8/13/2024 11:30:00 PM"),
    *("2024-08-13T00:30:00+02:00", "2024-08-13T23:30:00-0700", "2024-08-13 10:00:00 UTC"),
    *("2024-08-13T10:16:41.123Z", "2024/08/13 9:25 AM PDT", "13/08/2024 à 14h30", "2024-08-13T10"),
    *("2024-08-13/2024-08-15", "2024-08-13/15", "13/08/2024 - 15/08/2024", "13-15/08/2024"),
    *(
        "2024-08-13T10:00/2024-08-13T12:00",
        "2024-08-13T10:00/12:00",
        "Tue Aug 13 10:00:00 CEST 2024",
    ),
]
JUNK = ["<Null>", "12/30/1899", "6/21/515", "0", "1900-01-00", "1970-01-01", "31/02/2024", "soon"]
JUNK += ["2024", "2024-08", "August 2024", "2024-05-01/2024-09-30", "13 August", "9999-12-31"]


def test_every_way_to_write_a_day(column, days):
    for text in THIRTEENTH:
        assert days(column("date", text)["date"]) == ["2024-08-13"], text


def test_junk_is_no_date_and_costs_no_row(column, days):
    records = column("date", "2024-08-13", *JUNK)
    assert days(records["date"]) == ["2024-08-13", *[""] * len(JUNK)]
    assert records["used"].all()


def test_a_time_in_utc_falls_on_the_day_of_its_place(read, days):
    records = read(
        """lat,lon,date
        48.9,-122.5,2020-09-05T02:25:00Z
        48.9,-122.5,2020-09-05T00:00:00Z
        -36.8,174.7,2020-09-05 21:00:00 UTC
        -36.8,174.7,1599339600000"""
    )
    assert days(records["date"]) == ["2020-09-04", "2020-09-05", "2020-09-06", "2020-09-06"]


def test_typed_times_keep_their_own_day(days):
    times = pd.to_datetime(["2024-08-13 00:30", None]).tz_localize("Europe/Brussels")
    records = nestfinder.read(pd.DataFrame({"lat": 50.5, "lon": 4.5, "date": times}))
    assert days(records["date"]) == ["2024-08-13", ""]


@pytest.mark.parametrize(
    ("other", "day"), [("25/04/2024", "2024-04-03"), ("04/25/2024", "2024-03-04")]
)
def test_one_date_settles_day_and_month(column, days, other, day):
    assert days(column("date", "03/04/2024", other)["date"])[0] == day
    assert days(column("date;reported", f"03/04/2024;{other}")["date"]) == [day]
    assert days(column("date", "03/04/2024", other, date_order="mdy")["date"])[0] == day


@pytest.mark.parametrize(
    "others", [[], ["12/30/1899"], ["2024-04-25"], ["25/04/2024", "04/25/2024"]]
)
def test_unsettled_dates_ask_for_the_option(column, days, others):
    cells = ["04/04/2024", "03/04/2024", *others]
    with pytest.raises(InputError, match="row 3: '03/04/2024'.*--date-order dmy"):
        column("date", *cells)
    assert days(column("date", *cells, date_order="mdy")["date"])[1] == "2024-03-04"


def test_a_date_in_three_columns(column, days):
    assert days(column("jour;mois;année", "3;4;2024", "3;août;2024")["date"]) == [
        "2024-04-03",
        "2024-08-03",
    ]


def test_a_range_in_two_columns(column, days):
    cells = ["2024-08-13;2024-08-13", "2024-08-13;2024-08-14", "2024-01-01;2024-12-31"]
    assert days(column("Date from;Date to", *cells)["date"]) == ["2024-08-13", "2024-08-13", ""]


def test_a_slip_in_the_year_does_not_move_the_season(column, days):
    records = column("date", "2023-08-01", "2023-08-02", "2093-08-03", "2203-08-04")
    assert days(records["date"]) == ["2023-08-01", "2023-08-02", "", ""]
    assert days(column("date;reported", "2024-08-01;2023-08-02")["date"]) == [""]


def test_the_first_hornet_in_years_keeps_its_date(column):
    assert (
        column("date", "2012-08-01", "2012-08-02", "2012-08-03", "2024-08-03")["date"].notna().all()
    )


def test_a_year_alone_does_not_pass_for_this_season(column, fates):
    assert fates(column("date", "2024-08-01", "2024", "2019")) == ["used", "used", Reason.OLD]


def test_as_of_goes_by_the_report(column, fates):
    cells = [
        "2024-08-01;2024-08-10",
        "2024-08-01;2024-08-11",
        "2024-08-10;",
        "junk;2024-08-01",
        ";",
    ]
    records = column("date;reported", *cells, as_of="2024-08-10")
    assert fates(records) == ["used", Reason.LATER, "used", "used", Reason.UNDATED]


@given(
    st.dates(date(1971, 1, 1), date(2068, 12, 31)),
    st.sampled_from(
        ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%Y%m%d", "%d %B %Y", "%b %d, %Y"]
    ),
)
def test_any_day_in_any_form(day, form):
    assert span(day.strftime(form), "mdy" if form.startswith("%m") else "dmy") == (day, day)
    assert span(str((day - date(1899, 12, 30)).days), "dmy") == (day, day)


@given(st.text("0123456789/-.: Tmaye²", max_size=24))
def test_any_text_is_a_plausible_span_or_none(text):
    found = span(text, "dmy")
    assert found is None or date(1900, 1, 1) < found[0] <= found[1] < date(2100, 1, 1)


@pytest.mark.parametrize(
    ("rows", "as_of", "kept"), [(20, None, 20), (1, None, 0), (1, "2091-12-01", 1)]
)
def test_the_next_season_of_an_exercise_in_the_future_keeps_its_dates(rows, as_of, kept):
    days = ["2090-09-01"] * 30 + ["2091-08-01"] * rows
    table = pd.DataFrame(
        {"date": days, "latitude": 50.9 + np.arange(len(days)) / 1e3, "longitude": 4.4}
    )
    assert (nestfinder.read(table, as_of=as_of).date == "2091-08-01").sum() == kept
