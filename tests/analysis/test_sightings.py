import numpy as np
import pandas as pd
import pytest
import shapely

from nestfinder import locate, simulate

NESTS = [(0, 0), (6000, 1000), (-3000, 7000), (4000, -8000)]


def test_planted_colonies_get_a_site_each(field):
    sites = locate([field.colony(nest) for nest in NESTS], k=4).sites
    assert all(field.miss(sites, nest).min() < 100 for nest in NESTS)
    assert (sites.chance > 0.9).all()
    assert (sites.evidence == "strong").all()
    assert sites.sightings.between(17, 20).all()


def test_a_small_budget_goes_to_whole_colonies_where_kmeans_falls_between(field):
    records = [field.colony(nest) for nest in NESTS]
    for method, hits in (("forage", 2), ("kmeans", 1)):
        sites = locate(records, k=2, method=method).sites
        assert sum(field.miss(sites, nest).min() < 250 for nest in NESTS) == hits


def test_colonies_that_overlap_are_told_apart(field):
    sites = locate([field.colony((0, 0), 40), field.colony((1200, 0), 40)], k=2).sites
    assert field.miss(sites, (0, 0)).min() < 200
    assert field.miss(sites, (1200, 0)).min() < 200


def test_one_large_colony_is_one_nest(field):
    plan = locate(field.colony((0, 0), 150, spread_m=350), k=3)
    assert field.miss(plan.sites, (0, 0))[0] < 80
    assert 0.95 < plan.summary["expected_nests"] < 1.3


def test_twenty_reports_from_one_garden_are_one_witness(field):
    garden = field.rows(field.rng.normal(0, 8, (20, 2)) + [9000, 0])
    sites = locate([garden, field.colony((0, 0), 4)], k=2).sites
    assert field.miss(sites, (0, 0))[0] < 150
    pulled = locate([field.rows([(500, 0)] * 20), field.colony((0, 0), 12)], k=1).sites
    assert field.miss(pulled, (0, 0))[0] < 100


def test_a_stray_neither_moves_a_site_nor_looks_sure(field):
    sites = locate([field.colony((0, 0)), field.rows([(3000, 0)])], k=2).sites
    assert field.miss(sites, (0, 0))[0] < 60
    assert sites.chance[1] < 0.3
    assert sites.evidence[1] == "weak"


def test_uncertain_positions_count_for_less(field):
    sharp = field.colony((0, 0), 8, spread_m=200, uncertainty_m=10)
    vague = field.colony((700, 0), 8, spread_m=150, uncertainty_m=1000)
    assert field.miss(locate([sharp, vague], k=1).sites, (0, 0))[0] < 200


@pytest.mark.parametrize("day", ["2023-09-01", "2024-04-20"])
def test_last_season_and_spring_queens_give_no_sure_site(field, day):
    plan = locate([field.colony((0, 0), 40, date=day), field.colony((9000, 0), 6)], k=5)
    assert field.miss(plan.sites, (9000, 0))[0] < 200
    assert (plan.sites.chance[field.miss(plan.sites, (0, 0)) < 3000] < 0.2).all()


@pytest.mark.parametrize(("latitude", "both_live"), [(-37.0, True), (37.0, False)])
def test_seasons_turn_in_october_in_the_south(field_at, latitude, both_live):
    field = field_at(latitude, 175.0 if latitude < 0 else 139.0)
    records = [field.colony((0, 0), date="2024-02-10"), field.colony((9000, 0), date="2024-06-10")]
    sites = locate(records, k=2).sites
    assert (sites.chance > 0.9).all() == both_live


def test_a_standing_nest_explains_its_sightings_and_is_listed(field):
    nest = field.rows([(50, 0)], kind="nest", removed="no", date="2024-08-01")
    plan = locate([field.colony((0, 0), 30), field.colony((7000, 0), 10), nest])
    assert field.miss(plan.sites, (7000, 0))[0] < 150
    assert field.miss(plan.sites, (50, 0)).min() > 500
    assert field.miss(pd.DataFrame(plan.summary["found_to_destroy"]), (50, 0)) < 1


@pytest.mark.parametrize(("seen", "another"), [("2024-07-25", False), ("2024-09-01", True)])
def test_hornets_seen_weeks_after_a_removal_point_to_another_nest(field, seen, another):
    nest = field.rows([(200, 0)], kind="nest", removed="2024-08-01", date="2024-07-30")
    plan = locate([field.colony((0, 0), 16, date=seen), nest], k=1)
    assert plan.sites.chance[0] > 0.8 if another else plan.sites.chance[0] < 0.3
    assert plan.summary["found_to_destroy"] == []


def test_nests_alone_give_a_weak_plan_near_them(field):
    plan = locate(field.rows(field.rng.normal(0, 1500, (12, 2)), kind="nest"))
    assert plan.summary["weak"]
    assert "weak" in plan.summary["notes"][0]
    assert len(plan.sites) == 5
    assert field.miss(plan.sites, (0, 0)).max() < 4000


@pytest.mark.parametrize("spread_m", [200, 1200])
def test_with_no_species_the_range_is_learnt(field, spread_m):
    records = pd.concat([field.colony(np.multiply(nest, 4), 30, spread_m) for nest in NESTS])
    summary = locate(records.drop(columns="species")).summary
    assert summary["range_m"] == pytest.approx(1.25 * spread_m, rel=0.3)
    assert any("learnt" in note for note in summary["notes"])


def test_the_range_can_be_set_and_widens_the_regions(field):
    near, far = (locate(field.colony((0, 0), 6), k=1, range_m=metres) for metres in (300, 1500))
    assert far.summary["range_m"] == 1500
    assert far.sites.region_90_ha[0] > 4 * near.sites.region_90_ha[0]


def test_the_odds_are_honest_over_many_outbreaks():
    held, stated, found = [], [], []
    for seed in range(500, 530):
        world = simulate(nests=5 + seed % 8, sightings=50 + seed % 7 * 25, mistaken=0, seed=seed)
        plan, nests = locate(world.reports), world.nests[["longitude", "latitude"]].to_numpy()
        for site in plan.sites.itertuples():
            offsets_m = (nests - [site.longitude, site.latitude]) * [73_300, 111_200]
            stated.append(site.chance)
            found.append(np.hypot(*offsets_m.T).min() < 500)
            held.append(shapely.contains_xy(plan.region(site.rank, 0.9), *nests.T).any())
    assert 0.82 < np.mean(held) < 0.97
    assert np.mean(stated) == pytest.approx(np.mean(found), abs=0.1)


def test_a_town_full_of_sightings_holds_a_believable_number_of_nests(field):
    sites = locate(field.rows(field.rng.normal(0, 1500, (4000, 2)))).sites
    assert 2 < sites.expected_nests[0] < 25


@pytest.mark.parametrize("dated_by", ["date", "removed"])
@pytest.mark.parametrize("other_day", ["2024-09-01", None])
def test_a_nest_of_years_ago_explains_no_undated_sighting(field, dated_by, other_day):
    nest = field.rows([(0, 0)], kind="nest", **{"date": None, dated_by: "2019-09-01"})
    seen = [field.colony((0, 0), date=None), field.rows([(9000, 0)], date=other_day)]
    sites = locate([*seen, nest], k=1).sites
    assert field.miss(sites, (0, 0))[0] < 150
    assert sites.chance[0] > 0.9


def test_a_standing_nest_newer_than_every_sighting_is_to_destroy(field):
    nest = field.rows([(9000, 0)], kind="nest", date="2025-05-20", removed="no")
    assert len(locate([field.colony((0, 0)), nest]).summary["found_to_destroy"]) == 1


def test_a_circle_that_repeats_a_better_one_is_weak(field):
    sites = locate(field.colony((0, 0)), k=3, area=shapely.box(4.003, 50.99, 4.02, 51.01)).sites
    assert sites.evidence.tolist() == ["strong", "weak", "weak"]
