import pandas as pd
import pytest
import shapely

from nestfinder import InputError, OptionError, backtest, locate, simulate

NESTS = [(0, 0), (7000, 0), (0, 7000), (7000, 7000)]


@pytest.fixture
def season(field):
    """Three colonies seen in August. Their nests, and one that nobody saw, are found later."""
    days = ["2024-09-10", "2024-10-10", "2025-05-01", "2024-09-20"]
    seen = [field.colony(nest, date="2024-08-01") for nest in NESTS[:3]]
    return [*seen, field.rows(NESTS, kind="nest", date=days)]


def test_a_worked_example(season):
    result = backtest(season, as_of="2024-08-15", k=3)
    table = result.table.set_index("method")
    assert result.later_nests == 3
    assert table.loc["forage", "nests_found"] == 2
    assert table.loc["forage", "share_with_find"] == pytest.approx(2 / 3)
    assert table.loc["shifted sites", "nests_found"] == 0
    assert table.loc["forage", "hit_score"] < table.loc["shifted sites", "hit_score"]
    assert (table.nests_found_low <= table.nests_found).all()
    assert (table.nests_found <= table.nests_found_high).all()


@pytest.mark.parametrize(("until", "found"), [("2024-09-30", 1), ("2025-12-31", 3)])
def test_until_sets_which_nests_count(season, until, found):
    assert backtest(season, as_of="2024-08-15", k=3, until=until).table.nests_found[0] == found


def test_a_nest_already_known_is_no_find_and_gives_a_control(season, field):
    known = field.rows([(5, 5)], kind="nest", date="2024-08-10")
    for sightings_only in (False, True):
        result = backtest([*season, known], as_of="2024-08-15", k=3, sightings_only=sightings_only)
        assert result.later_nests == 2
        assert "beside known nests" in result.table.method.tolist()


@pytest.mark.parametrize("method", ["forage", "kmeans"])
def test_later_rows_cannot_change_a_plan(field, method):
    reports = simulate(centre=field.origin).reports.assign(kind="sighting")
    reports["reported"] = reports.date + pd.Timedelta(days=3)
    early = reports[reports.reported <= "2025-08-31"]
    late = [
        field.colony((0, 0), 50, date="2025-08-01", reported="2025-09-05"),
        field.colony((900_000, 0), date="2026-08-01"),
        field.rows([(0, 0)], kind="nest", date="2025-09-02"),
        field.rows([(0, 0)], date=None),
    ]
    plans = [locate(it, as_of="2025-08-31", method=method) for it in (early, [reports, *late])]
    pd.testing.assert_frame_equal(plans[0].candidates, plans[1].candidates)


def test_a_later_removal_is_not_known_yet(field):
    nest = field.rows([(0, 0)], kind="nest", date="2024-07-01", removed="2024-09-20")
    assert locate([field.colony((0, 0)), nest], as_of="2024-09-10").summary["found_to_destroy"]


def test_what_cannot_be_scored_is_refused(season):
    with pytest.raises(OptionError, match="--as-of"):
        backtest(season)
    with pytest.raises(OptionError, match="--until"):
        backtest(season, as_of="2024-08-15", until="2024-08-01")
    with pytest.raises(InputError, match="No nest was found after"):
        backtest(season[:3], as_of="2024-08-15")


def test_the_page_and_the_table_are_written_the_same_twice(season, tmp_path):
    written = [backtest(season, as_of="2024-08-15").save(tmp_path / name) for name in "ab"]
    assert [path.read_bytes() for path in written[0]] == [path.read_bytes() for path in written[1]]
    assert written[0][0].read_text("utf-8").count('<svg class="chart"') == 2
    assert pd.read_csv(written[0][1]).method[0] == "forage"


def test_a_report_in_hand_counts_though_its_date_is_mistyped(field):
    seen = field.rows([(0, 0)], date="2024-09-20", reported="2024-09-01")
    assert locate(seen, as_of="2024-09-05").summary["rows_used"] == 1


def test_a_late_report_of_last_seasons_nest_is_no_find(season, field):
    old = field.rows([(300, 0)], kind="nest", date="2023-09-01", reported="2024-09-10")
    assert backtest([*season, old], as_of="2024-08-15").later_nests == 3


def test_the_rules_for_sites_hold_for_the_controls_too(season):
    apart = backtest(season, as_of="2024-08-15", k=3, min_separation_m=30_000)
    assert (apart.table.sites == 1).all()
    inside = backtest(season, as_of="2024-08-15", k=3, area=shapely.box(3.95, 50.97, 4.05, 51.03))
    assert inside.later_nests == 1
    assert inside.table.nests_found.max() == 1
