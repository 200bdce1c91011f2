import pytest

PEOPLE = [
    *("ann.example", "aexample84", "Ann Example", "ann@example.org", "@ann_ex", "ann_example2"),
    *("+32 470 00 00 09", "0470000009", "470000009", "06.00.00.00.09", "360-555-0109"),
    *("(360) 555 0109", "Example Road 9", "9 rue Exemple", "VOORBEELDWEG 9", "9000 AB 9"),
]


@pytest.mark.parametrize("usual", ["{}", "obs-{}", "2024/{:04}"])
def test_people_among_ids_are_left_out(column, usual):
    ids = [usual.format(n) for n in range(1, 31)]
    assert column("id", *ids, *PEOPLE)["id"].dropna().tolist() == ids


def test_a_column_of_people_shows_none(column):
    people = [one for one in PEOPLE if one != "470000009"]
    assert column("id", *people)["id"].isna().all()
    assert column("who", *people[2:4], *people[6:], columns={"id": "who"})["id"].isna().all()


@pytest.mark.parametrize(
    "form",
    [
        *("38045506{}", "245175296{}", "00000001{}", "iBRC1271328{}", "WA {}", "Nest {}", "r{}"),
        *(
            "{{5AC80000-5B46-4294-85F0-5B1311700A0{}}}",
            "uuid:9531985d-0000-49f8-9818-e8118000002{}",
        ),
        *("https://example.org/observations/3541881{}", "Natuurpunt:Waarnemingen:14319897{}"),
        *("65a1f0c2e4b0a7d3c9f1b2a{}", "20240813-00{}", "VV_2024_01{}"),
    ],
)
def test_ids_of_real_shapes_are_kept(column, form):
    ids = [form.format(n) for n in range(3)]
    assert column("id", *ids)["id"].tolist() == ids
