import numpy as np
import pandas as pd
import pytest

import nestfinder
from nestfinder.api.triage import triage_queue

HOSTILE = "{{7*7}} {# </script><img src=x onerror=alert(1)> `a`"


@pytest.fixture
def table(reports, outbreak):
    asked = [("=1+1", "unverified", 0.123, 0.456), ("<b>{{7*7}}", "unverified", 12.345, -6.789)]
    junk = ("lost", "unverified", 0, 0, {"latitude": None})
    return reports(*outbreak, *asked, junk).assign(notes="Ring 0470 123456 " + HOSTILE)


def test_a_new_valley_comes_before_the_tenth_from_a_garden(reports):
    known = [(9, "confirmed", 0, 0), (3, "confirmed", 25, 0, {"date": "2023-09-10"})]
    asked = [("garden", "unverified", 0, 0), ("valley", "unverified", 26, 1)]
    wrong = [(1, "rejected", east, 9) for east in range(-20, 40, 3)]
    queue = nestfinder.triage(reports(*known, *asked, *wrong, ("nowhere", "unverified", 300, 0)))
    assert type(queue) is pd.DataFrame
    assert queue["id"].tolist() == ["valley", "garden", "nowhere"]
    valley, garden, nowhere = queue.itertuples()
    assert garden.probability > valley.probability
    assert "Within 2 km of a confirmed record of another season" in valley.reason
    assert "new colony" in valley.reason
    assert "Within 500 m" in garden.reason and "would add little" in garden.reason
    assert "Over 200 km" in nowhere.reason and "first in its area" in nowhere.reason


def test_a_living_colony_comes_before_a_queen_and_a_dead_one(reports):
    days = {"dead": "2023-09-10", "queen": "2024-05-10", "living": "2024-09-10"}
    rows = [
        (name, status, 100 * at, 0, {"date": day})
        for at, (asked, day) in enumerate(days.items())
        for name, status in [(2, "confirmed"), (1, "rejected"), (asked, "unverified")]
    ]
    queue = nestfinder.triage(reports(*rows))
    assert queue["id"].tolist() == ["living", "queen", "dead"]
    assert "spring queen" in queue["reason"][1] and "earlier season" in queue["reason"][2]


def test_every_row_is_in_the_queue_or_has_a_reason(table, tmp_path):
    written = triage_queue(table).save(tmp_path / "out")
    assert [path.name for path in written] == ["queue.html", "queue.csv", "excluded.csv"]
    queue, excluded = map(pd.read_csv, written[1:])
    assert sorted([*queue["row"], *excluded["row"]]) == list(range(1, len(table) + 1))
    assert excluded["reason"].value_counts().tolist() == [60, 6, 1]
    assert "'=1+1" in queue["id"].tolist()


def test_notes_and_homes_reach_no_output_unless_asked_for(table, tmp_path):
    home = table[table["status"] == "unverified"].iloc[0]
    secrets = ["0470 123456", f"{home.latitude:.5f}"[:-1], f"{home.longitude:.5f}"[:-1]]

    def leaks(**options):
        queue = triage_queue(table, **options)
        texts = [str(queue), *(path.read_text("utf-8") for path in queue.save(tmp_path))]
        return [sum(secret in text for text in texts) for secret in secrets]

    assert leaks() == [0, 0, 0]
    assert leaks(show="notes") == [2, 0, 0]
    assert leaks(exact_points=True) == [0, 2, 2]


def test_a_shown_column_may_share_a_name_with_ours(table, tmp_path):
    queue = triage_queue(table.assign(priority="high"), show=["priority", "latitude"])
    assert queue.table["priority"].dtype == float
    assert set(queue.table["priority (shown)"]) == {"high"}
    assert "high" in queue.save(tmp_path)[0].read_text("utf-8")


def test_the_same_input_gives_the_same_bytes(table, tmp_path):
    first, second = (
        [path.read_bytes() for path in triage_queue(table).save(tmp_path / name)] for name in "ab"
    )
    assert first == second


def test_inputs_and_a_report_beside_it_are_left_whole(table, tmp_path):
    table.to_csv(source := tmp_path / "queue.csv", index=False)
    with pytest.raises(nestfinder.OutputError, match="is an input"):
        triage_queue(source).save(tmp_path)
    report = {path: path.read_bytes() for path in nestfinder.locate(source).save(tmp_path / "out")}
    assert triage_queue(source).save(tmp_path / "out")[-1].name == "queue-excluded.csv"
    assert report == {path: path.read_bytes() for path in report}


def test_nothing_open_is_an_empty_queue_that_says_so(reports, outbreak, table, tmp_path, open_page):
    queue = triage_queue(reports(*outbreak))
    assert queue.table.empty and list(queue.table) == list(nestfinder.triage(table))
    assert "No report is waiting" in str(queue)
    assert "No report is waiting" in open_page(queue.save(tmp_path)[0]).inner_text("h1")


def test_no_usable_row_is_refused(table):
    with pytest.raises(nestfinder.InputError):
        nestfinder.triage(table, as_of="2001-01-01")


def test_missing_verdicts_are_pointed_out(reports):
    said = str(triage_queue(reports((3, "unverified", 0, 0)).drop(columns="id")))
    assert "Nothing is confirmed yet" in said and "No report has been rejected" in said
    assert " row 3" in said


@pytest.mark.parametrize("exact", [False, True])
def test_the_page_ties_its_list_to_its_map(table, tmp_path, open_page, exact):
    queue = triage_queue(table, show="notes", exact_points=exact)
    page = open_page(queue.save(tmp_path)[0])
    assert page.locator(".queue li").count() == 2
    assert page.locator(".queue dd").first.inner_text().endswith(HOSTILE)
    assert "<b>{{7*7}}" not in page.locator(".queue code").all_inner_texts()
    assert page.locator(".queue .place").all_inner_texts() == queue.table["place"].tolist()
    assert page.locator("main img").count() == 0
    page.click(".queue-pin[title='Report 1']")
    assert page.get_attribute("li[aria-current]", "id") == "report-1"
    page.click("#report-2 button")
    second = queue.table.iloc[1]
    near = "([a, o, m]) => nestfinder.view.map.getCenter().distanceTo([a, o]) < m"
    page.wait_for_function(near, arg=[second.latitude, second.longitude, 50 if exact else 3000])


def test_a_huge_queue_makes_a_small_page_that_says_what_it_left_out(tmp_path, open_page):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        rng.uniform([47, 20], [51, 24], (40_000, 2)), columns=["latitude", "longitude"]
    )
    table["status"] = rng.choice(
        ["confirmed", "rejected", "unverified"], len(table), p=[0.1, 0.4, 0.5]
    )
    page_path, csv_path, _ = triage_queue(table, species="velutina").save(tmp_path)
    waiting = (table["status"] == "unverified").sum()
    assert len(pd.read_csv(csv_path)) == waiting
    assert page_path.stat().st_size < 500_000
    page = open_page(page_path, width=400)
    assert f"first 200, and queue.csv all {waiting:,}" in page.inner_text(".queue-intro")
    assert page.evaluate("document.documentElement.scrollWidth") <= 400


def test_a_place_says_no_more_than_its_square_unless_asked():
    homes = pd.DataFrame(
        {"latitude": [49.0014, 49.0044], "longitude": -122.7355, "status": "unverified"}
    )
    rough, exact = (nestfinder.triage(homes, exact_points=it)["place"] for it in (False, True))
    assert rough.nunique() == 1 and rough[0].endswith("of Blaine")
    assert exact.nunique() == 2 and "1.2 km NE of Blaine" in exact.tolist()


def test_on_a_phone_a_tap_moves_the_map_and_not_the_list(tmp_path, open_page):
    queue = triage_queue(nestfinder.simulate(sightings=20, mistaken=100).reports)
    page = open_page(queue.save(tmp_path)[0], width=390, height=844)
    page.evaluate("document.querySelector('#report-30').scrollIntoView({block: 'end'})")
    before, centre = page.evaluate("scrollY"), "nestfinder.view.map.getCenter().toString()"
    start = page.evaluate(centre)
    page.click("#report-30 p")
    page.wait_for_function(f"{centre} !== '{start}'")
    assert page.evaluate("scrollY") == before > 844
    assert 0 <= page.locator(".queue-pin[title='Report 30']").bounding_box()["y"] < 400
