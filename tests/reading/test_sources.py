"""Each system's layout, with invented values. A row's last cell says what must become of it."""

# ruff: noqa: E501

import json

import pytest
from pyproj import Geod

import nestfinder
from nestfinder import InputError
from nestfinder.schema import Reason

LAYOUTS = {
    "GBIF": """gbifID,decimalLatitude,decimalLongitude,eventDate,identificationVerificationStatus,issue
        1,50.5,4.5,2024-08-13,,PRESUMED_NEGATED_LONGITUDE;CONTINENT_COORDINATE_MISMATCH,used
        2,50.6,4.5,2024-08-13,,COORDINATE_ROUNDED;COUNTRY_COORDINATE_MISMATCH,FLAGGED_POSITION""",
    "iRecord": """RecordKey,Latitude,Longitude,Date,Status,Sensitive,Verification status 1
        iBRC1,50.5,4.5,13/08/2024,Dead,false,Accepted,used
        iBRC2,50.6,4.5,01/08/2024,Alive,true,Accepted,OBSCURED""",
    "Indicia": """entered_sref,date_start,date_end,record_status,release_status,zero_abundance
        50.5N 4.5E,2024-08-13,2024-08-13,V,R,f,used
        50.6N 4.5E,2024-08-13,2024-08-13,T,R,f,REJECTED
        50.7N 4.5E,2024-08-13,2024-08-13,D,R,f,UNVERIFIED""",
    "Observation.org": """id,date,lat,lng,is_certain,validation_status
        1,2024-08-13,50.5,4.5,False,P,used
        2,2024-08-13,50.6,4.5,True,N,REJECTED
        3,2024-08-13,50.7,4.5,True,O,UNVERIFIED""",
    "GeoNature": """id_synthese,date_debut,x_centroid_4326,y_centroid_4326,statut_observation,floutage_dee
        1,2024-08-13,4.5,50.5,Pr,Non,used
        2,2024-08-13,4.5,50.6,No,Non,ABSENT
        3,2024-08-13,4.5,50.7,Présent,Oui,OBSCURED""",
    "ODK Central": """SubmissionDate,today,g-seen_on_date,g-p-Latitude,g-p-Longitude,g-p-Accuracy,Status,ReviewState
        2024-08-20T10:00:00Z,2024-08-19,2024-08-13,50.5,4.5,5,,approved,used
        2024-08-20T10:00:00Z,2024-08-19,2024-08-13,50.6,4.5,5,,edited,UNVERIFIED
        2024-08-20T10:00:00Z,2024-08-19,2024-08-13,50.7,4.5,9000,,approved,IMPRECISE""",
    "KoboToolbox": """start,visit/place,_uuid,_submission_time,_validation_status,_status
        2024-08-13T10:00:00+02:00,50.5 4.5 90 5,a,2024-08-20,validation_status_approved,web,used
        2024-08-13T10:00:00+02:00,50.6 4.5 90 9000,b,2024-08-20,Approved,web,IMPRECISE
        2024-08-13T10:00:00+02:00,50.7 4.5 90 5,c,2024-08-20,Not Approved,web,REJECTED""",
    "Epicollect5": """ec5_uuid,created_at,lat_2_Where,long_2_Where,accuracy_2_Where,1_Date,3_Verified
        a,2024-08-20T10:00:00Z,50.5,4.5,5,13/08/2024,Yes,used
        b,2024-08-20T10:00:00Z,50.6,4.5,9000,13/08/2024,Yes,IMPRECISE""",
    "ArcGIS Field Maps": """Date,Position source type,Receiver Name,Latitude,Longitude,Fix Time,x,y
        2024-08-13,User defined,,,,,4.5,50.5,used
        2024-08-14,Location provider,Phone,50.6,4.5,2024-08-14,4.5,50.6,used""",
}


@pytest.mark.parametrize("source", LAYOUTS)
def test_layouts(write, fates, days, source):
    header, *rows = map(str.strip, LAYOUTS[source].splitlines())
    cells, meant = zip(*(row.rsplit(",", 1) for row in rows), strict=True)
    path = write("\n".join([header, *cells]))
    records = nestfinder.read(path)
    assert f"from {source}" in str(nestfinder.check(path))
    assert fates(records) == [fate if fate == "used" else Reason[fate] for fate in meant]
    assert records[["latitude", "longitude", "kind"]].iloc[0].tolist() == [50.5, 4.5, "sighting"]
    assert days(records["date"])[0] == "2024-08-13"


def test_vespa_watch_nests_stand_until_treated_with_success(column, days):
    cells = ["eradicated;2024-08-20;successful", "eradicated;2024-08-20;unsuccessful", "visited;;"]
    records = column("nest_status;eradication_date;eradication_result", *cells)
    assert records["standing"].tolist() == [False, True, True]
    assert days(records["removed"]) == ["2024-08-20", "", ""]


@pytest.mark.parametrize(
    "other",
    [
        "gbifID,occurrenceID,lat,lon\n9,Natuurpunt:Waarnemingen:77,50.51,4.5",
        "wn_id,wn_validation_status,lat,lon\n77,goedgekeurd_met_bewijs,50.51,4.5",
    ],
)
def test_a_natuurpunt_record_counts_once_by_any_road(read, other):
    own = "id,validation status,is certain,activity,lat,lon\n77,J,True,nest,50.5,4.5"
    records = read(other, own)
    assert records["kind"][records["used"]].tolist() == ["nest"]


@pytest.mark.parametrize(
    ("reference", "place", "within_m", "uncertainty_m"),
    [
        pytest.param("NN 16670 71280", (56.7969, -5.0036), 30, 0.71, id="Ben Nevis"),
        pytest.param("sh609543", (53.0685, -4.0762), 100, 70.7, id="Snowdon"),
        pytest.param("WV6548", (49.183, -2.105), 700, 707, id="St Helier"),
    ],
)
def test_grid_references(read, reference, place, within_m, uncertainty_m):
    record = read(f"Grid ref,date\n{reference},2024-08-13").iloc[0]
    apart_m = Geod(ellps="WGS84").inv(record["longitude"], record["latitude"], *place[::-1])[2]
    assert apart_m < within_m
    assert record["uncertainty_m"] == pytest.approx(uncertainty_m, rel=0.01)


def test_of_two_pairs_the_one_in_degrees_is_taken(read):
    records = read("latitude,longitude,latitude wgs,longitude wgs\n4790000,520000,43.26,-2.75")
    assert records[["latitude", "longitude"]].iloc[0].tolist() == [43.26, -2.75]


def test_two_projected_pairs_need_a_choice(read):
    with pytest.raises(InputError, match="'X_hive' and 'X_nest' could both be the x"):
        read("X,X_hive,Y_hive,X_nest,Y_nest\n1,150000,170000,151000,171000", crs=31370)


def test_records_in_json(write):
    records = [{"place": {"lat": 50.5, "lon": 4.5}, "verified": flag} for flag in (True, False)]
    for document in (records, {"count": 2, "results": records}):
        found = nestfinder.read(write(json.dumps(document), "a.json"))
        assert found[["latitude", "used"]].to_numpy().tolist() == [[50.5, True], [50.5, False]]
