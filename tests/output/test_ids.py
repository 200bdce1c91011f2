import pandas as pd
import pytest

from nestfinder.output.ids import shown_ids

IDS = ["7", "4012345678", "0000012345", "2024-0012", "r12", "RATO-2024-0012", "5f3a9c01be77"]
IDS += ["{1FD6ACB8-0000-4DE1-A3E7-41B8B855A615}", "https://example.org/observations/123"]
IDS += ["urn:catalog:ABC:123", "recA1b2C3d4E5f"]
PEOPLE = ["some.body", "somebody", "somebody85", "SOMEBODY_85", "some.body2", "a@example.org"]
PEOPLE += ["0470000001", "0470/00.00.01", "+32470000001", "360-555-0199", "(360) 555 0199"]
PEOPLE += ["0032470000001", "Example Street 12", "12 Example St", "Examplestreet12", "tel:5550199"]
PEOPLE += ["https://example.org/people/somebody85", "50.85,4.35", "50.8512"]


def shown(ids, file="a.csv"):
    table = pd.DataFrame({"file": file, "id": pd.array(ids, dtype="str")})
    return shown_ids(table, table).dropna().tolist()


def test_ids_are_shown_and_people_are_not():
    assert shown([*PEOPLE, *IDS, None]) == IDS


@pytest.mark.parametrize("person", PEOPLE)
def test_a_person_is_not_a_series_however_often_they_report(person):
    assert shown([person] * 5) == []


def test_a_series_is_judged_within_its_own_file():
    ids = ["report-1", "report-2", "1", "2", "3", "4"]
    assert shown(ids, file=["a"] * 2 + ["b"] * 4) == ids
    assert shown([None]) == shown([]) == []
