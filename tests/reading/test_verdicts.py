import pytest

from nestfinder import InputError
from nestfinder.options import ReadOptions
from nestfinder.reading import load
from nestfinder.schema import Reason


def refusal(path):
    with pytest.raises(InputError) as raised:
        load(path, ReadOptions()).require_used()
    return str(raised.value)


@pytest.mark.parametrize("header", ["verified", "Statut", "Lab result", "expert_validation"])
def test_a_blank_verdict_column_confirms_nothing_and_is_named(write, column, header):
    assert f"{header!r} is blank" in refusal(write(f"lat,lon,{header}\n50,4,\n50.1,4,"))
    assert column(header, "", "", confirmed="")["used"].all()


@pytest.mark.parametrize("header", ["Review outcome", "ID check", "Beoordeling", "Avis expert"])
def test_verdicts_in_unknown_words_are_named(write, header):
    message = refusal(write(f"lat,lon,{header}\n50,4,green\n50.1,4,red"))
    assert f"words in {header!r}: green (1), red (1)" in message


@pytest.mark.parametrize(
    ("header", "cells", "statuses"),
    [
        ("Second check", ["good", "Wrong insect", "TBC"], ["confirmed", "rejected", "unverified"]),
        ("Confirmed by lab?", ["Y", "N", "maybe"], ["confirmed", "rejected", "unverified"]),
        ("Q7", ["confirmed", "not a hornet", "a", "b", "c"], ["confirmed", "rejected"]),
        ("Kontrolle", ["ja", "nein", "offen"], ["confirmed", "rejected", "unverified"]),
        ("Visit result", ["seen", "nothing seen"], ["confirmed", "rejected"]),
        ("rejected", ["no", "yes", ""], ["confirmed", "rejected", "confirmed"]),
        ("Needs review", ["0", "1"], ["confirmed", "unverified"]),
        ("unconfirmed", ["FALSE", "TRUE"], ["confirmed", "unverified"]),
        ("status;verdict", ["valid;correct", "valid;incorrect"], ["confirmed", "rejected"]),
        ("status;verified", [";yes", ";no"], ["confirmed", "rejected"]),
    ],
)
def test_verdicts_under_other_names(column, header, cells, statuses):
    assert column(header, *cells)["status"].tolist()[: len(statuses)] == statuses


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Verified by", ["AB", "CD"]),
        ("validated_at", ["2024-08-01", ""]),
        ("Confirmation number", ["", ""]),
        ("email verified", ["yes", "no"]),
        ("Hive status", ["ok", "weak"]),
        ("Owner's permission", ["approved", "declined"]),
        ("GPS quality", ["ok", "bad"]),
        ("queen present", ["yes", "no"]),
        ("hives destroyed", ["yes", "no"]),
        ("nest found", ["no", "no"]),
        ("Doublure", ["0", "1"]),
        ("State", ["Oregon", "Idaho"]),
        ("elevation accuracy", ["9000", "5"]),
    ],
)
def test_columns_that_only_resemble_others_cost_no_row(column, header, cells):
    records = column(header, *cells)
    assert records["used"].all() and set(records["kind"]) == {"sighting"}


@pytest.mark.parametrize(
    ("header", "there", "not_there"),
    [
        ("Hornets seen?", "Y", "N"),
        ("species_detected", "1", "0"),
        ("Présence de frelons", "oui", "non"),
        ("Asian hornet", "yes", "no"),
        ("aanwezig", "ja", "nee"),
        ("presence/absence", "seen", "not seen"),
        ("pres_abs", "P", "A"),
        ("is_absent", "f", "t"),
        ("Number of hornets", "12", "0"),
        ("count", "2", "none"),
    ],
)
def test_absences_under_other_names(column, fates, header, there, not_there):
    assert fates(column(header, there, not_there)) == ["used", Reason.ABSENT]


@pytest.mark.parametrize(
    ("header", "exact", "blurred", "reason"),
    [
        ("is_sensitive", "no", "yes", Reason.OBSCURED),
        ("Location hidden", "0", "1", Reason.OBSCURED),
        ("location blurred", "not blurred", "blurred", Reason.OBSCURED),
        ("GPS error (m)", "8", "4000", Reason.IMPRECISE),
        ("Précision (km)", "0,1", "5", Reason.IMPRECISE),
        ("precision", "100m square", "10km square", Reason.IMPRECISE),
        ("precision", "address", "municipality", Reason.IMPRECISE),
        ("accuracy;map accuracy", "5;10", "5;9000", Reason.IMPRECISE),
    ],
)
def test_blurred_rows_under_other_names(column, fates, header, exact, blurred, reason):
    assert fates(column(header, exact, blurred, species="velutina")) == ["used", reason]


@pytest.mark.parametrize(("header", "none"), [("hornets seen", "no"), ("number of hornets", "0")])
def test_a_nest_with_no_hornet_at_it_is_a_nest(column, fates, header, none):
    records = column(f"{header};nest seen", f"{none};yes", f"{none};no")
    assert fates(records) == ["used", Reason.ABSENT]


def test_an_experts_species_goes_before_the_reporters(column, fates):
    cells = ["Asian hornet;Vespa velutina", "Asian hornet;Vespa crabro"]
    records = column("species;Confirmed species", *cells, species="velutina")
    assert fates(records) == ["used", Reason.OTHER_SPECIES]
