import re

import pytest

import nestfinder
from nestfinder import InputError
from nestfinder.schema import Reason


def test_check_explains_a_file_that_report_refuses(write):
    path = write(
        """Datum;Breite;Länge;Art;Status;Melder
        13/08/2024;50,1;8,1;Asiatische Hornisse;bestätigt;Some Body
        03/08/2024;50,2;8,2;Vespa crabro;bestätigt;Some Body
        14/08/2024;0;0;Vespa crabro;Fotobeleg;Some Body"""
    )
    text = " ".join(str(nestfinder.check(path)).split())
    for line in (
        "latitude Breite",
        "(not used) Melder",
        "2024-08-03 to 2024-08-14, read with the day first",
        "2 confirmed 1 unverified",
        "2 Vespa crabro 1 Vespa velutina",
        f"1 {Reason.ZERO_POSITION}",
        "Fotobeleg (1). They count as unverified. Admit one with --confirmed",
        "--column ROLE=NAME",
        "Choose one with --species",
    ):
        assert line in text
    assert "Some Body" not in text
    assert str(nestfinder.check(path, species="velutina")).endswith("1 of 3 rows would be used.")


def test_check_shows_the_columns_of_an_ambiguous_file(write):
    with pytest.raises(InputError, match=re.compile(r"--date-order.*date +Seen", re.DOTALL)):
        nestfinder.check(write("lat,lon,Seen\n50,4,03/04/2024"))


@pytest.mark.parametrize(
    ("name", "species", "rows", "used"),
    [
        ("washington/reports.xlsx", None, 4440, {"sighting": 14}),
        ("belgium/sightings.csv", None, 415, {"sighting": 415}),
        ("belgium/nests.csv", None, 2738, {"nest": 2738}),
        ("bait_stations/flights.csv", None, 167, {"flight": 167}),
        ("exports/gbif_simple.csv", "velutina", 724, {"sighting": 16}),
        ("exports/darwin_core.csv", None, 618, {"nest": 244}),
        ("exports/inaturalist.csv", "Western Honey Bee", 1309, {"sighting": 48}),
        ("exports/irecord.csv", "Anthocoris nemorum", 800, {"sighting": 25}),
        ("exports/waarneming.xlsx", None, 77, {"sighting": 41, "nest": 30}),
    ],
)
def test_real_exports(shared, name, species, rows, used):
    records = nestfinder.read(shared / name, species=species)
    reports = records[records["used"] | (records["reason"] == Reason.SAME_NEST)]
    assert len(records) == rows
    assert reports["kind"].astype(str).value_counts().to_dict() == used
