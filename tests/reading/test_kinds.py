import pytest

import nestfinder
from nestfinder import InputError
from nestfinder.schema import Reason

ROW = "date,lat,lon\n2024-08-01,50.5,4.5"


@pytest.mark.parametrize(
    ("header", "cell"),
    [
        ("nest_diameter_cm", "40"),
        ("Hauteur du nid", "15 m"),
        ("Nesthöhe", "8"),
        ("Tipo de nido", "grande"),
        ("Eradication date", "2024-08-13"),
        ("Destroyed by", "fire brigade"),
        ("status", "destroyed"),
        ("type", "Secondary nest"),
        ("What did you see?", "Nest"),
    ],
)
def test_what_only_a_nest_has(column, header, cell):
    assert column(header, cell)[["kind", "used"]].to_numpy().tolist() == [["nest", True]]


def test_rows_that_describe_no_nest_go_by_the_rest_of_the_table(column):
    def kinds(nests, others, **options):
        return column("nest height", *["5"] * nests, *[""] * others, **options)["kind"].tolist()

    assert kinds(1, 9) == ["nest"] + ["sighting"] * 9
    assert kinds(19, 1) == ["nest"] * 20
    with pytest.raises(InputError, match="row 4: .*'nest height'.*--kind"):
        kinds(2, 2)
    assert kinds(2, 2, kind="sighting") == ["nest", "nest", "sighting", "sighting"]
    assert kinds(2, 2, kind="nest") == ["nest"] * 4


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Trap no;Asian hornets", ["A;3", "B;0"]),
        ("Type de piège;Captures", ["nasse;3", "nasse;aucun"]),
        ("trap id;date set;date checked;catch", ["A;2024-08-01;2024-08-15;3", "B;;2024-08-15;0"]),
    ],
)
def test_what_only_a_trap_has(column, header, cells):
    records = column(header, *cells)
    assert records[["kind", "count", "used"]].to_numpy().tolist() == [
        ["trap", 3, True],
        ["trap", 0, True],
    ]
    assert records["days"].fillna(0).tolist() == [14 * ("set" in header), 0]


def test_a_list_of_traps_is_no_list_of_sightings(column):
    with pytest.raises(InputError, match="'trap id' names traps.*--kind"):
        column("trap id", "A", "B")
    assert column("trap id", "A", "", "")["used"].all()


@pytest.mark.parametrize(
    ("name", "kind", "status", "standing"),
    [
        ("nests_2024", "nest", "confirmed", False),
        ("ActiveNests", "nest", "confirmed", True),
        ("nids à détruire", "nest", "confirmed", True),
        ("Hornissennester", "nest", "confirmed", False),
        ("suspected nests", "nest", "unverified", False),
        ("rejected reports", "sighting", "rejected", False),
        ("new sightings", "sighting", "confirmed", False),
        ("nestfinder input", "sighting", "confirmed", False),
        ("search results", "sighting", "confirmed", False),
        ("Val d'Oise", "sighting", "confirmed", False),
    ],
)
def test_what_a_files_name_says(write, name, kind, status, standing):
    record = nestfinder.read(write(ROW, f"{name}.csv")).iloc[0]
    assert record[["kind", "status", "standing"]].tolist() == [kind, status, standing]


def test_a_name_with_two_kinds_needs_a_choice_unless_rows_say(write):
    with pytest.raises(InputError, match="its name speaks of nests.*--kind"):
        nestfinder.read(write(ROW, "sightings and nests.csv"))
    path = write("lat,lon,kind\n50,4,sighting\n51,4,", "nests.csv")
    assert nestfinder.read(path)["kind"].tolist() == ["sighting"] * 2


def folder(name, *inside):
    return f"<Folder><name>{name}</name>{''.join(inside)}</Folder>"


def pin(north):
    return f"<Placemark><Point><coordinates>4.5,{north}</coordinates></Point></Placemark>"


def kml(*inside):
    return (
        f'<kml xmlns="http://www.opengis.net/kml/2.2"><Document>{"".join(inside)}</Document></kml>'
    )


def test_folders_pass_their_meaning_down(write, fates):
    text = kml(
        folder("Confirmed", folder("July", pin(50.1))),
        folder("Rejected", folder("July", pin(50.2))),
        folder("From the public", folder("Sightings", pin(50.3))),
        folder("Nests", folder("Not destroyed", pin(50.4)), folder("Removed", pin(50.5))),
        folder("Apiaries", pin(50.6)),
    )
    records = nestfinder.read(write(text, "map.kml")).sort_values("latitude")
    assert fates(records) == ["used", Reason.REJECTED, Reason.UNVERIFIED, "used", "used"]
    assert records["kind"].tolist()[3:] == ["nest", "nest"]
    assert records["standing"].tolist()[3:] == [True, False]


def test_addresses_are_no_positions(write):
    text = kml("<Placemark><address>1 Example Road</address></Placemark>")
    with pytest.raises(InputError, match="addresses but no coordinates"):
        nestfinder.read(write(text, "map.kml"))


@pytest.mark.parametrize(
    ("header", "cells", "standing"),
    [
        ("removed", ["2024-08-20", ""], [False, True]),
        ("geruimd", ["x", ""], [False, True]),
        ("removed", ["no", ""], [True, False]),
        ("destroyed;date destroyed", ["yes;", "no;", ";2024-08-20"], [False, True, False]),
        ("nest status", ["treated", "active"], [False, True]),
        ("removed;planned removal date", ["2024-08-20;", ";2024-08-30"], [False, True]),
        ("comment", ["", ""], [False, False]),
    ],
)
def test_a_blank_stands_where_others_are_removed(column, header, cells, standing):
    assert column(header, *cells, kind="nest")["standing"].tolist() == standing
