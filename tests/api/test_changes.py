import shutil
from pathlib import Path

import pandas as pd
import pytest

from nestfinder import InputError, locate

STORED = Path(__file__).with_name("stored")
LATER = "2025-08-27"


@pytest.fixture(scope="module")
def first(colonies, tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    locate(colonies, k=4).save(folder)
    return folder


@pytest.fixture
def folder(first, tmp_path):
    return shutil.copytree(first, tmp_path / "plan")


@pytest.fixture
def id_at(first, at, nearest):
    return lambda km: nearest(pd.read_csv(first / "sites.csv"), at(km))[0]["site_id"]


def change(plan, site_id):
    return plan.changes.set_index("site_id").loc[site_id]


def test_the_same_records_change_nothing(colonies, first):
    plan = locate(colonies.sample(frac=1, random_state=0), k=4, since=first)
    assert plan.changes["change"].tolist() == ["same"] * 4
    assert set(plan.sites["site_id"]) == set(pd.read_csv(first / "sites.csv")["site_id"])


def test_a_find_makes_room_for_a_new_colony(colonies, first, at, id_at, nearest):
    nest = at(0.1, kind="nest", date=LATER, removed="no", id="N12")
    newcomer = at(0, 9, 12, 250, date=LATER, id=range(100, 112))
    plan = locate([colonies, nest, newcomer], k=4, since=first)
    assert change(plan, id_at(0)).tolist() == ["found", "New: 1 nest on 27 August (N12)."]
    new = change(plan, nearest(plan.sites, at(0, 9))[0]["site_id"])
    assert new["change"] == "new"
    assert "12 sightings up to 27 August (107, 108, 109, 110, 111 and 7 more)" in new["reason"]
    assert change(plan, id_at(12))["change"] == "same"
    assert "found 1, new 1" in repr(plan)


def test_more_sightings_strengthen_and_a_search_weakens(colonies, first, at, id_at):
    search = at(6, kind="search", date=LATER, radius_m=300, detection=0.6)
    plan = locate([colonies, at(18, 0, 12, 250, date=LATER), search], k=4, since=first)
    assert change(plan, id_at(18))["change"] == "stronger"
    assert change(plan, id_at(6))["change"] == "weaker"
    assert "1 search with no find" in change(plan, id_at(6))["reason"]
    notes = plan.sites.set_index("site_id")["note"].dropna()
    assert notes.to_dict() == {id_at(6): "searched on 27 August, nothing found"}


def test_a_site_that_moves_keeps_its_id(colonies, first, at, id_at, nearest):
    plan = locate([colonies, at(18, 0.45, 30, 200, date=LATER)], k=4, since=first)
    assert nearest(plan.sites, at(18, 0.45))[0]["site_id"] == id_at(18)
    assert change(plan, id_at(18))["change"] == "moved"


def test_a_record_entered_late_is_new(colonies, first, at, id_at):
    plan = locate([colonies, at(18.1, 0, 4, 100, date="2025-08-02")], k=4, since=first)
    assert "4 sightings up to 2 August" in change(plan, id_at(18))["reason"]


def test_a_dropped_site_returns_under_its_id(colonies, folder, at, nearest):
    ids = pd.read_csv(folder / "sites.csv")["site_id"]
    locate(colonies, k=1).save(folder)
    assert pd.read_csv(folder / "changes.csv")["change"].tolist() == ["dropped"] * 3 + ["same"]
    # Records from before any other would give each site another name.
    earlier = [at(6 * n + 0.02, date="2025-08-01") for n in range(4)]
    assert set(locate([colonies, *earlier], k=4).sites["site_id"]).isdisjoint(ids)
    plan = locate([colonies, *earlier], k=4)
    plan.save(folder)
    assert (
        set(plan.sites["site_id"]) == set(pd.read_csv(folder / "sites.csv")["site_id"]) == set(ids)
    )


def test_ids_outlast_later_records_with_no_folder_and_no_sheet(colonies, first, at):
    later = [at(6 * n + 0.05, 0, 4, 200, date=LATER) for n in range(4)]
    ids = locate([colonies, *later], k=4).sites["site_id"]
    assert set(ids) == set(pd.read_csv(first / "sites.csv")["site_id"])


@pytest.mark.parametrize("named", [False, True])
def test_a_second_run_keeps_the_comparison_and_the_bytes(colonies, folder, at, contents, named):
    records, runs = [colonies, at(0, 9, 30, 250, date=LATER)], []
    for _ in range(2):
        locate(records, k=4, since=folder if named else None).save(folder)
        runs.append(contents(folder))
    assert runs[0] == runs[1]
    assert {"new", "dropped"} <= set(pd.read_csv(folder / "changes.csv")["change"])
    plan = locate(records, k=5)
    plan.save(folder)
    assert plan.changes["change"].value_counts().to_dict() == {"same": 4, "new": 1}


def test_a_first_plan_run_again_has_the_same_bytes(colonies, first, folder, contents):
    locate(colonies, k=4).save(folder)
    assert contents(folder) == contents(first)


def test_a_folder_of_the_release_is_compared_with():
    sheet = STORED / "plan/field_sheet.csv"
    plan = locate([STORED / "simulated_reports.csv", sheet], k=4, since=STORED / "plan")
    ids = pd.read_csv(sheet)["site_id"]
    assert [change(plan, name)["change"] for name in ids[1:]] == ["found", "found", "same"]
    assert "1 search with no find" in change(plan, ids[0])["reason"]


def test_a_folder_with_no_plan_is_refused(colonies, tmp_path):
    with pytest.raises(InputError, match="no plan in"):
        locate(colonies, since=tmp_path)
    (tmp_path / "history.json").write_text("[]")
    with pytest.raises(InputError, match="cannot be read"):
        locate(colonies, since=tmp_path)


@pytest.mark.parametrize("count", [1, 3])
def test_a_far_record_is_an_alert_whatever_the_budget(colonies, at, count):
    plan = locate([colonies, at(0, 83, count, 50)], k=1)
    assert plan.changes["change"].tolist() == ["alert"]
    assert "km from any other record" in plan.changes["reason"][0]
    assert plan.results.alerts["apart_m"][0] == pytest.approx(83_000, rel=0.015)
    assert "ALERT" in repr(plan)


def test_known_range_raises_no_alert(colonies, at):
    assert locate([colonies, at(0, 25)], k=1).changes.empty
    assert locate([colonies, at(0, 83), at(0, 80, date="2024-09-01")], k=1).changes.empty
    assert locate([colonies, at(0, 83, 20, 250)], k=1).changes.empty
    assert locate([colonies, at(0, 83, status="rejected")], k=1).changes.empty
    assert locate(at(0), k=1).changes.empty


def test_a_whole_outbreak_is_an_alert_when_it_is_new(colonies, first, at):
    plan = locate([colonies, at(0, 83, 80, 250, date=LATER)], k=1, since=first)
    assert plan.changes["change"][0] == "alert"
    assert "80 sightings" in plan.changes["reason"][0]


def test_the_plan_says_how_long_it_is_until_queens_fly(colonies):
    august, november = (locate(colonies, k=1, as_of=day) for day in ("2025-08-21", "2025-11-25"))
    assert "weeks until queens fly" in repr(august)
    assert "Queens have been flying" in repr(november)
    waits = [plan.summary["days_until_queens_fly"] for plan in (august, november)]
    assert waits[0] - waits[1] == 96


def test_the_page_opens_with_the_alert_and_the_changes(colonies, folder, at, id_at, open_page):
    nest = at(0.1, kind="nest", date=LATER, removed="no")
    plan = locate([colonies, nest, at(0, 83, date=LATER)], k=4)
    page = open_page(plan.save(folder)[0])
    assert "Possibly a new outbreak" in page.inner_text(".verdict .alert")
    assert page.locator("#changes li").first.inner_text().startswith(f"found {id_at(0)}")
    assert page.locator("#changes li").count() == len(plan.changes) - 1
    assert page.locator("#changes summary").bounding_box()["y"] < 700
    assert "5 weeks until queens fly" in page.inner_text("#queens")


def test_a_blank_sheet_hands_on_its_ids(colonies, first, at):
    earlier = [at(6 * n + 0.02, date="2025-08-01") for n in range(4)]
    ids = locate([colonies, *earlier, first / "field_sheet.csv"], k=4).sites["site_id"]
    assert set(ids) == set(pd.read_csv(first / "sites.csv")["site_id"])
