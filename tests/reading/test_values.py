import pytest

from nestfinder import InputError, OptionError
from nestfinder.options import ReadOptions
from nestfinder.output.messages.reading import notes
from nestfinder.reading import load
from nestfinder.schema import Reason

STATUSES = {
    "confirmed": [
        *("Positive ID", "research", "Accepted", "approved on expert judgement", "confirmé", "yes"),
        *("Goedgekeurd (met bewijs)", "1", "1.0", "TRUE", "Accepted - correct", " bestätigt. "),
    ],
    "rejected": ["Negative ID", "Not accepted", "Not accepted - incorrect", "no", "0", "afgekeurd"],
    "unverified": [
        *("Unconfirmed", "needs_id", "doubtful", "", "Onbekend", "whatever", "confirmed?", "-1"),
        *("not confirmed", "Unconfirmed - plausible", "approved? no", "confirmed wasp"),
    ],
}


def test_status_words(column, fates):
    expected = [status for status, words in STATUSES.items() for _ in words]
    records = column("Status", *(word for words in STATUSES.values() for word in words))
    assert records["status"].tolist() == expected
    assert fates(records) == ["used" if status == "confirmed" else status for status in expected]


def test_unknown_words_are_listed_and_can_be_admitted(write, column):
    intake = load(write("lat,lon,status\n50,4,Seen by Bee Inspector\n51,4,"), ReadOptions())
    with pytest.raises(InputError, match=r"unverified \(2\).*Bee Inspector \(1\).*--confirmed"):
        intake.require_used()
    assert "Inspector" not in " ".join(notes(intake.notes))
    assert column("status", "Seen", "odd", "", confirmed="seen")["used"].tolist() == [1, 0, 0]
    assert column("status", "Seen", "odd", "", confirmed="")["used"].tolist() == [0, 0, 1]


def test_verdicts_are_found_under_any_name_but_not_in_notes(column):
    assert column("Lab says", "positive", "negative")["used"].tolist() == [True, False]
    assert column("status;Lab says", "open;positive", "closed;negative")["used"].tolist() == [1, 0]
    assert column("Lab says", *["pending"] * 300, *["positive"] * 50)["used"].sum() == 50
    assert column("sex", "unknown", "unknown")["used"].all()
    assert column("notes", "positive", "negative")["used"].all()
    assert column("status", "positive", "negative", columns="status=")["used"].all()


def test_absences_are_never_sightings(column, fates):
    records = column("occurrenceStatus", "PRESENT", "absent", "", "doubtful")
    assert fates(records) == ["used", Reason.ABSENT, Reason.UNVERIFIED, Reason.UNVERIFIED]
    assert fates(column("Zero abundance", "FALSE", "TRUE", "")) == ["used", Reason.ABSENT, "used"]
    assert fates(column("individualCount", "2", "0", "many")) == ["used", Reason.ABSENT, "used"]


@pytest.mark.parametrize(
    ("header", "nest", "other"),
    [
        ("occurrenceRemarks", "found as nest", "no nest seen"),
        ("organismQuantityType", "nest", "individuals"),
        ("Type", "Nest - geruimd", "Individueel"),
        ("type", "Nid primaire", "Ouvrière"),
        ("kind", "NEST", ""),
        ("Nest?", "yes", "no"),
        ("life stage", "nest", "yes"),
    ],
)
def test_nests(column, header, nest, other):
    records = column(header, nest, other)
    assert records["kind"].tolist() == ["nest", "sighting"]
    assert records["used"].all() and not records["standing"].any()


def test_which_nests_still_stand(column, days):
    assert column("Type", "Nest - niet geruimd")["standing"].tolist() == [True]
    cells = ["", "no", "yes", "2024-08-20", "next week"]
    records = column("date;removed", *(f"2024-08-01;{cell}" for cell in cells), kind="nest")
    assert records["standing"].tolist() == [True, True, False, False, True]
    assert days(records["removed"]) == ["", "", "", "2024-08-20", ""]


def test_a_nest_stands_until_its_removal_is_known(column):
    records = column("date;removed", "2024-08-01;2024-08-20", as_of="2024-08-19")
    assert records["standing"][0] and records["removed"].isna().all()


def test_kind_applies_where_a_file_does_not_say(column, fates):
    assert fates(column("kind", "nest", "swarm")) == ["used", Reason.UNKNOWN_KIND]
    records = column("kind", "sighting", "", "swarm", kind="nest")
    assert records["kind"].tolist() == ["sighting", "nest", "nest"]


MIXED = """lat,lon,scientific name,common name
    50.1,4.1,"Vespa velutina nigrithorax du Buysson, 1905",
    50.2,4.2,V. VELUTINA,
    50.3,4.3,,Frelon asiatique
    50.4,4.4,"Apis mellifera ligustica Spinola, 1806",Honey bee
    50.5,4.5,Apis mellifera,
    50.6,4.6,Vespa,
    50.7,4.7,,"""


def test_species_are_never_pooled(read):
    with pytest.raises(InputError, match=r"velutina \(3\), Apis mellifera \(2\).*--species"):
        read(MIXED)


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        *((name, [0, 1, 2]) for name in ("velutina", "Yellow-legged hornet", "Vespa velutina L.")),
        *((name, [3, 4]) for name in ("apis mellifera", "mellifera", "honey bee")),
        ("Vespa", [5]),
        ("crabro", []),
    ],
)
def test_species_takes_any_name_in_the_file(read, name, rows):
    records = read(MIXED, species=name)
    assert records.index[records["used"]].tolist() == rows
    assert records["reason"][6] == Reason.NO_SPECIES


@pytest.mark.parametrize("header", ["hornet", "type", "what it was"])
def test_species_are_found_under_any_name(column, header):
    with pytest.raises(InputError, match="2 species"):
        column(header, "Asian hornet", "European hornet")


def test_species_is_declared_file_by_file(read, fates):
    texts = "lat,lon,species\n50,4,Vespa crabro", "lat,lon\n51,4"
    records = read(*texts, species="Asian hornet")
    assert fates(records) == [Reason.OTHER_SPECIES, "used"]
    assert records["species"][1] == "Vespa velutina"
    assert read(*texts)["species"].tolist() == ["Vespa crabro"] * 2
    with pytest.raises(OptionError, match='Try --species "Vespa velutina"'):
        read(*texts, species="velutna")


def test_washingtons_columns_imply_its_hornet(column):
    table = "Detection Date;Lab Status;Submission Date", "2020-09-01;Positive ID;2020-09-02"
    assert column(*table)["species"].tolist() == ["Vespa mandarinia"]
    assert column(*table, species="velutina")["species"].tolist() == ["Vespa velutina"]


def test_a_rejected_report_may_name_what_it_turned_out_to_be(column, fates):
    cells = ["confirmed;Vespa velutina", "rejected;Vespa crabro", "unverified;", "unverified;Bee"]
    records = column("status;species", *cells)
    assert fates(records) == ["used", Reason.REJECTED, Reason.UNVERIFIED, Reason.OTHER_SPECIES]
    everything = column("status;species", *cells, "confirmed;Bee", species="velutina")
    assert fates(everything)[1] == Reason.OTHER_SPECIES


def test_where(read, column):
    cells = ["1;Gent", "1.0; GENT", "2;Gent", "11;Gent", "1;Aalst"]
    records = column("case;Town", *cells, where=["case=1", "case=2", "town=gent"])
    assert records["used"].tolist() == [True, True, True, False, False]
    files = "lat,lon,case\n50,4,2\n50,5,1", "lat,lon\n51,4"
    assert read(*files, where={"case": 1})["used"].tolist() == [False, True, True]
    with pytest.raises(InputError, match=r"--where matches no row: 'case' is never '3'.*1 \(1\)"):
        read(*files, where={"case": 3})


def test_names_and_addresses_are_no_ids(column):
    assert column("id", "WA 12", "Some Body", "a@example.org")["id"].isna().tolist() == [0, 1, 1]
    assert column("name;reference", "x1;Body")["id"].isna().all()


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Date d'observation;Latitude;Longitude;Espèce;Statut", "Frelon asiatique;validé"),
        ("Datum;Breedtegraad;Lengtegraad;Soort;Validatie", "Aziatische hoornaar;bevestigd"),
        ("Funddatum;Breitengrad;Längengrad;Art;Prüfstatus", "Asiatische Hornisse;bestätigt"),
        ("Fecha;Latitud;Longitud;Especie;Estado", "Avispa asiática;confirmado"),
        ("Data;Latitude;Longitude;Espécie;Validação", "Vespa-asiática;validado"),
        ("Data;Latitudine;Longitudine;Specie;Stato", "Calabrone asiatico;confermato"),
        (
            "Start date;Latitude (WGS84);Longitude (WGS84);Scientific name;"
            "Identification verification status",
            "Vespa velutina;Accepted - considered correct",
        ),
        ("date;lat;lng;species name;validation status", "Asian Hornet;accepted (with evidence)"),
    ],
)
def test_sheets_in_each_language(read, days, header, row):
    records = read(f"{header}\n13/08/2024;45,5;4,5;{row}\n14/08/2024;45,6;4,6;;".encode("cp1252"))
    assert records[["latitude", "longitude", "species"]].iloc[0].tolist() == [
        45.5,
        4.5,
        "Vespa velutina",
    ]
    assert records["used"].tolist() == [True, False]
    assert days(records["date"]) == ["2024-08-13", "2024-08-14"]
