import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

import nestfinder
from nestfinder.options import ReadOptions
from nestfinder.reading import load
from nestfinder.schema import COLUMNS, Reason

METRE = 1 / 111_195


def nests(*reports):
    """Nest reports, each as metres north, date and what it says of removal."""
    rows = [f"{50 + north * METRE},4,nest,{day},{removed}" for north, day, removed in reports]
    return "\n".join(["lat,lon,kind,date,removed", *rows])


def test_an_inaturalist_record_in_a_gbif_download_counts_once(read, fates):
    inaturalist = "id,quality_grade,latitude,longitude\n77,research,50.1,4.1\n5,research,50.2,4.2"
    gbif = """gbifID,occurrenceID,decimalLatitude,decimalLongitude
        900,https://www.inaturalist.org/observations/77,50.11,4.1
        5,urn:other:77,50.3,4.3"""
    assert fates(read(inaturalist, gbif)) == ["used", "used", Reason.DUPLICATE, "used"]
    assert read(gbif, inaturalist, gbif)["used"].sum() == 3


def test_files_that_number_their_own_rows_are_not_copies(read, fates):
    first = "id,date,lat,lon\n1,2024-08-01,50.1,4.1\n2,2024-08-01,50.2,4.2"
    second = "id,date,lat,lon\n1,2024-08-01,50.3,4.3\n2,2024-08-09,50.2,4.2"
    assert read(first, second)["used"].all()
    assert fates(read(first, first.replace("50.1", "50.10004")))[2:] == [Reason.DUPLICATE] * 2


def test_rows_with_no_id_are_copies_only_in_a_file_given_twice(read, write):
    text = "lat,lon\n50.1,4.1\n50.1,4.1"
    assert read(text, text)["used"].all()
    assert nestfinder.read([write(text)] * 2)["used"].tolist() == [True, True, False, False]


def test_ids_as_a_spreadsheet_leaves_them(read):
    assert read("gbifID,lat,lon\n2.45E+09,50,4\n2.45E+09,51,4")["used"].all()
    assert read("gbifID,lat,lon\n77,50,4\n77.0,51,4")["used"].tolist() == [True, False]


def test_flights_are_never_merged(read):
    assert read("id,lat,lon,bearing\n1,50,4,90\n1,50,4,90")["used"].all()


def test_the_copy_with_a_verdict_stays(read, fates):
    guid = "0a1b2c3d-0000-4000-8000-00000000000f"
    old = f"GlobalID,lat,lon,status\n{{{guid.upper()}}},50,4,unverified"
    new = f"GlobalID,lat,lon,status\n{guid},50.01,4,confirmed"
    assert fates(read(old, new)) == [Reason.DUPLICATE, "used"]


def test_reports_within_30_m_in_one_season_are_one_nest(read, fates):
    reports = [(29, "2024-08-09"), (0, "2024-08-01"), (55, "2024-08-20"), (0, "2025-04-01")]
    records = read(nests(*((north, day, "") for north, day in reports), (1, "", "")))
    assert fates(records) == [Reason.SAME_NEST, "used", "used", "used", Reason.SAME_NEST]


def test_the_first_report_carries_the_last_word_on_removal(read, days):
    def first(*said, **options):
        reports = [(n, f"2024-08-1{n}", removed) for n, removed in enumerate(said)]
        records = read(nests(*reports), **options)
        return records["standing"][0], days(records["removed"])[0]

    assert first("no", "2024-08-15") == (False, "2024-08-15")
    assert first("2024-08-15", "no") == (False, "2024-08-15")
    assert first("no", "yes") == (False, "2024-08-11")
    assert first("no", "") == (True, "")
    assert first("2024-08-10", "") == (False, "2024-08-10")
    assert first("", "no") == (True, "")
    assert first("", "") == (False, "")
    assert first("no", "2024-08-11", as_of="2024-08-10") == (True, "")


ROW = st.fixed_dictionaries(
    {
        "id": st.sampled_from(["", "1", "2"]),
        "lat": st.sampled_from(["50", "50.0002", "50.0004", "50°30'N", "", "x", "50881638"]),
        "lon": st.just("4.5"),
        "date": st.sampled_from(["2024-08-01", "2024-08-09", "2024-08-20", "2025-08-01", "junk"]),
        "status": st.sampled_from(["yes", "yes", "no", "odd"]),
        "kind": st.sampled_from(["nest", "nest", "sighting", "flight", "trap", "search", "odd"]),
        "removed": st.sampled_from(["no", "yes", "2024-08-09", "2024-08-30"]),
        "bearing": st.sampled_from(["", "10", "999"]),
        "count": st.sampled_from(["", "0", "2", "-1"]),
    }
)


@given(st.lists(ROW, min_size=1, max_size=12))
def test_every_row_is_used_or_has_a_reason(rows):
    intake = load(pd.DataFrame(rows), ReadOptions())
    records = intake.records
    assert records.dtypes.astype(str).to_dict() == COLUMNS
    assert len(rows) == len(records) == records["used"].sum() + sum(intake.excluded.values())
    sound = records["used"] | records["reason"].isin([Reason.REJECTED, Reason.UNVERIFIED])
    assert records["latitude"][sound].between(49, 51).all()


@given(st.lists(ROW, min_size=1, max_size=12))
def test_later_rows_never_change_earlier_ones(rows):
    table, options = pd.DataFrame(rows), ReadOptions(as_of="2024-08-10")
    known = table["date"] <= "2024-08-10"
    names = ["used", "standing", "removed", "status"]
    whole = load(table, options).records[names][known].reset_index(drop=True)
    pd.testing.assert_frame_equal(whole, load(table[known], options).records[names])
