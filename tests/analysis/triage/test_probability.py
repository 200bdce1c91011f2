import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, roc_auc_score

import nestfinder
from nestfinder.analysis.triage.odds import Reports, judge


def chances(table, **options):
    return nestfinder.triage(table, **options).set_index("id")["probability"]


@given(st.lists(st.tuples(*[st.integers(-3, 3)] * 3, st.integers(0, 12), st.integers(0, 3))))
def test_any_reports_get_probabilities_whatever_their_order(rows):
    table = np.array([(0, 0, 0, 5, 0), *rows])

    def probabilities(x, y, season, month, verdict):
        xy = np.column_stack([x**7, y]) * 333.0
        verdicts = verdict >= 2, verdict == 1, verdict == 3
        reports = Reports(xy, 365 * season + 30 * month, season, month, month < 2, *verdicts)
        return judge(
            reports, np.empty((0, 2)), np.empty(0), range_m=400, dispersal_m=2000
        ).probability

    found = probabilities(*table.T)
    assert len(found) == (table[:, 4] == 0).sum()
    assert ((found > 0) & (found < 1)).all()
    assert probabilities(*table[::-1].T)[::-1] == pytest.approx(found)


@pytest.mark.parametrize(
    ("latitude", "longitude", "day"), [(50, 4, "2024-09-10"), (-17, 179.99, "2024-03-10")]
)
def test_probability_falls_with_distance(reports, outbreak, latitude, longitude, day):
    asked = [(f"{km} km", "unverified", km, 0) for km in (0.2, 2, 8, 50)]
    table = reports(*outbreak, *asked, latitude=latitude, longitude=longitude).assign(date=day)
    found = chances(table)[[name for name, *_ in asked]]
    assert (np.diff(found) < 0).all()
    assert found.iloc[0] > 0.7 and found.iloc[-1] < 0.05


@pytest.mark.parametrize("share", [0.05, 0.5, 0.9])
def test_base_rate_is_learnt_where_place_says_nothing(reports, share):
    rng = np.random.default_rng(1)
    status = rng.choice(
        ["confirmed", "rejected", "unverified"], 3000, p=[share / 2, 0.5 - share / 2, 0.5]
    )
    table = reports(*((1, one, *rng.uniform(0, 15, 2)) for one in status))
    assert chances(table).mean() == pytest.approx(share, abs=0.04)


def test_each_report_is_judged_for_its_own_season(reports, outbreak):
    asked = [(f"{year}", "unverified", 0.1, 0, {"date": f"{year}-09-10"}) for year in (2015, 2024)]
    old = [(4, "confirmed", 20, 20, {"date": "2015-09-12"})]
    there = [(f"there {name}", status, 20, 20, day) for name, status, _, _, day in asked]
    found = chances(reports(*outbreak, *old, *asked, *there))
    assert found["2024"] > 2 * found["2015"]
    assert found["there 2015"] > 2 * found["there 2024"]


def test_last_seasons_queens_spread_further_than_foragers(reports, outbreak):
    year_later = {"date": "2025-09-10"}
    asked = [(f"{km}", "unverified", km, 0, year_later) for km in (0, 1.5, 40)]
    odds = chances(reports(*outbreak, *asked)).pipe(lambda p: p / (1 - p))
    assert odds["1.5"] > odds["0"] / 2
    assert odds["1.5"] > 20 * odds["40"]


def test_winter_is_unlikely_until_verdicts_say_otherwise(reports, outbreak):
    winter = {"date": "2025-01-20"}
    asked = [("autumn", "unverified", 3, 0), ("winter", "unverified", 3, 0, winter)]
    before = chances(reports(*outbreak, *asked))
    after = chances(
        reports(*outbreak, *asked, *[(1, "confirmed", 60, 9 * n, winter) for n in range(9)])
    )
    assert before["winter"] < before["autumn"]
    assert after["winter"] / after["autumn"] > before["winter"] / before["autumn"]


@pytest.mark.parametrize("status", ["rejected", "unverified"])
def test_a_place_that_reports_much_and_confirms_nothing_is_less_likely(reports, status):
    colonies = [(3, "confirmed", 0, 0), (3, "confirmed", 100, 0)]
    asked = [("quiet", "unverified", 0, 3), ("busy", "unverified", 100, 3)]
    found = chances(reports(*colonies, *asked, (40, status, 100, 3.2), (30, "rejected", 50, 0)))
    odds = found / (1 - found)
    assert odds["busy"] < 0.5 * odds["quiet"]


def test_a_surge_of_reports_does_not_multiply_the_hornets(reports, outbreak):
    places = np.random.default_rng(2).uniform(-30, 30, (1000, 2))
    surge = [(1, "unverified", *place, {"date": "2024-10-20"}) for place in places]
    assert chances(reports(*outbreak, *surge)).sum() < 20  # 100 at the earlier base rate


def test_field_work_points_to_hornets_but_is_no_verdict(reports):
    base = [(5, "confirmed", 0, 0), (50, "rejected", 0.5, 0), (50, "rejected", 30, 0)]
    asked = [("old", "unverified", 0.2, 0), ("new", "unverified", 60, 0)]
    traps = [(200, "confirmed", 60, 0, {"kind": "trap", "count": 2})]
    before, after = chances(reports(*base, *asked)), chances(reports(*base, *asked, *traps))
    assert after["new"] > 10 * before["new"]
    assert after["old"] < 1.5 * before["old"]


@pytest.mark.parametrize("without", ["confirmed", "rejected", "confirmed rejected", "nothing"])
@pytest.mark.parametrize("columns", [[], ["date"], ["species"], ["date", "species", "id"]])
def test_works_with_whatever_is_missing(reports, outbreak, without, columns):
    table = reports(*outbreak, ("far", "unverified", 40, 0), ("near", "unverified", 0.3, 0))
    table = table[~table["status"].isin(without.split())].drop(columns=columns)
    queue = nestfinder.triage(table).sort_values("row")
    assert queue["row"].tolist() == [len(table) - 1, len(table)]
    assert queue["probability"].between(0, 1, inclusive="neither").all()
    far, near = queue["probability"]
    assert near == pytest.approx(far, rel=0.1) if "confirmed" in without else near > far


def test_later_rows_cannot_change_a_queue(reports, outbreak):
    known = [*outbreak, ("a", "unverified", 1, 0), ("b", "unverified", 9, 9)]
    late = {"date": "2024-09-01", "reported": "2024-10-05"}
    later = [
        (5, "confirmed", 9, 9, late),
        (9, "rejected", 1, 0, late),
        (3, "unverified", 1, 0, late),
    ]
    first, second = (
        nestfinder.triage(reports(*rows), as_of="2024-09-30") for rows in (known, known + later)
    )
    pd.testing.assert_frame_equal(first, second)


def test_the_numerical_code_leaves_scikit_learn_alone():
    code = "import sys, nestfinder.analysis.triage.probability; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.fixture
def benchmark_module(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[3] / "benchmarks")
    monkeypatch.delitem(sys.modules, "triage", raising=False)
    return __import__("triage")


def test_replay_of_a_simulated_outbreak_beats_distance(benchmark_module):
    reports = benchmark_module.outbreak("established", seed=0)
    scores = benchmark_module.replay(reports, "2024-04-01", step_days=42)
    ours, nearest = (
        roc_auc_score(scores["true"], scores[m]) for m in ("triage", benchmark_module.NEAREST)
    )
    assert ours > nearest + 0.02
    # With six weeks of verdicts hidden in a growing outbreak, the probabilities run low.
    assert scores["triage"].mean() == pytest.approx(scores["true"].mean(), abs=0.15)


def test_replay_of_washington(shared, benchmark_module):
    records = nestfinder.read(shared / "washington" / "reports.xlsx")
    reports = pd.DataFrame(records[benchmark_module.COLUMNS]).astype({"status": "str"})
    scores = benchmark_module.replay(reports, "2020-01-20")
    assert (len(scores), scores["true"].sum()) == (2081, 12)
    assert average_precision_score(scores["true"], scores["triage"]) >= 0.5
    assert roc_auc_score(scores["true"], scores["triage"]) >= 0.98
