"""What version 0.1.0 promised: its documented calls work, and the folders that it wrote open.

`stored/` holds simulated reports, and files that 0.1.0 wrote from them with `-k 4`. The field
sheet was then filled in with simulated outcomes.
"""

import json
import shutil
from pathlib import Path

import folium
import pandas as pd
import shapely

import nestfinder

STORED = Path(__file__).with_name("stored")
REPORTS, PLAN = STORED / "simulated_reports.csv", STORED / "plan"


def test_a_stored_sheet_opens_whole():
    sheet = nestfinder.read(PLAN / "field_sheet.csv")
    assert sheet["kind"][:3].tolist() == ["search", "nest", "nest"]
    assert sheet["used"].tolist() == [True, True, True, False]
    assert sheet["standing"].tolist() == [False, False, True, False]
    assert sheet["detection"][0] == 0.4
    assert sheet["site_id"].tolist() == pd.read_csv(PLAN / "sites.csv")["site_id"].tolist()


def test_a_stored_folder_takes_the_next_plan_and_keeps_the_crews_work(tmp_path):
    folder = shutil.copytree(PLAN, tmp_path / "plan")
    plan = nestfinder.locate([REPORTS, folder / "field_sheet.csv"], k=4)
    plan.save(folder)
    kept = [path.read_bytes() for path in folder.rglob("*.csv")]
    assert (PLAN / "field_sheet.csv").read_bytes() in kept
    assert len(plan.summary["found_to_destroy"]) == 1
    assert pd.read_csv(PLAN / "sites.csv")["site_id"][3] in plan.sites["site_id"].tolist()


def test_files_keep_their_columns_keys_and_reasons(tmp_path):
    nestfinder.locate(REPORTS, k=4).save(tmp_path)
    for name in ("sites.csv", "field_sheet.csv"):
        assert set(pd.read_csv(PLAN / name)) <= set(pd.read_csv(tmp_path / name))
    old, new = (json.loads((folder / "summary.json").read_text()) for folder in (PLAN, tmp_path))
    assert old.keys() <= new.keys()
    assert old["excluded"] == new["excluded"]
    assert all(isinstance(text, str) for text in [new["range_source"], *new["notes"]])


def test_a_plan_takes_its_documented_keywords_and_has_its_attributes():
    area = shapely.box(-123, 48, -122, 49.5)
    plan = nestfinder.locate(
        REPORTS, k=2, species="velutina", radius_m=300, range_m=450, min_separation_m=900,
        as_of="2025-09-20", seed=2, columns={"date": "date"}, where={"status": "confirmed"},
        start=(48.9, -122.4), tiles="none", area=area, basemap=area,
    )  # fmt: skip
    assert plan.sites.equals(plan.candidates.iloc[:2])
    assert plan.region(1, 0.9).area > plan.region(1, 0.5).area > 0
    assert set(plan.stations["rank"]) == set(plan.route["rank"].dropna()) == {1, 2}
    assert isinstance(plan.map(), folium.Map)


def test_the_other_functions_give_their_documented_results(tmp_path):
    outbreak = nestfinder.simulate(nests=3, sightings=40, mistaken=50, side_m=9000)
    scored = nestfinder.backtest([outbreak.reports, outbreak.nests], as_of="2025-10-01", k=3)
    compared = nestfinder.compare(outbreak.reports, methods=["kmeans", "ward"], k=3, jobs=1)
    assert "rows would be used" in str(nestfinder.check(REPORTS))
    assert scored.by_budget.iloc[-1, 0] == scored.table["nests_found"][0] > 0
    assert compared.choice.colonies and len(compared.agreement) and len(compared.table) == 2
    assert nestfinder.triage(outbreak.reports)["probability"].between(0, 1).all()
    assert len(outbreak.flights(outbreak.nests)) > 0
    for n, result in enumerate((outbreak, scored, compared)):
        assert all(path.exists() for path in result.save(tmp_path / str(n)))
