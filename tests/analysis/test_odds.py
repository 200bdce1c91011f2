"""What a plan says of its own chances, and the rasters that it may learn from."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from nestfinder import InputError, backtest, locate


@pytest.fixture
def register(field):
    """A season's nests around 40 villages."""
    xy = field.rng.normal(field.rng.choice(field.rng.uniform(0, 25_000, (40, 2)), 900), 400)
    days = pd.to_timedelta(field.rng.logistic(180, 50, len(xy)).clip(0, 360).round(), "D")
    return field.rows(xy, kind="nest", date=pd.Timestamp("2024-04-01") + days)


def test_three_sites_for_one_nest_do_not_each_claim_it(field):
    sites = locate(field.rows([(0, 0), (600, 0), (300, 520)]), k=3).sites
    assert sites.chance[0] > 0.5
    assert sites.chance[1:].max() < 0.3
    assert (sites.chance <= sites.expected_nests + 1e-6).all()


def test_a_register_gets_about_the_nests_that_it_is_promised(field, register):
    plan = locate(register, k=20, as_of="2024-09-01")
    later = register[register.date > "2024-09-01"]
    found = (cdist(field.xy(plan.sites), field.xy(later)).min(axis=0) <= 500).sum()
    summary = plan.summary
    assert summary["expected_nests"] == pytest.approx(found, rel=0.3)
    assert summary["expected_nests_low"] < found < summary["expected_nests_high"]
    assert summary["nests_left_low"] < len(later) < summary["nests_left_high"]
    assert plan.sites.chance.max() <= 0.99


def test_the_track_record_is_what_those_days_plans_would_have_done(register):
    record = locate(register, k=10).track_record
    assert record.as_of.dt.strftime("%m-%d").tolist() == ["08-31", "09-30", "10-31"]
    day = record.iloc[0]
    test = backtest(register, k=10, as_of=day.as_of)
    found = test.table.set_index("method").nests_found
    assert [day.found, day.heat_map] == pytest.approx([found["forage"], found["heat map"]], rel=0.1)
    assert day.stated == pytest.approx(
        locate(register, k=10, as_of=day.as_of).summary["expected_nests"], rel=0.05
    )


def test_in_mid_season_only_part_of_a_promise_is_due(register):
    record = locate(register, as_of="2024-09-15").track_record
    assert (record.due < record.stated / 2).all()
    assert record.found.sum() == pytest.approx(record.due.sum(), rel=0.6)


def test_with_no_history_the_track_record_is_empty(field):
    record = locate(field.colony((0, 0))).track_record
    assert record.empty
    assert {"as_of", "stated", "found", "heat_map"} <= set(record)


def test_the_heat_map_goes_where_records_of_any_age_are_densest(field):
    records = [field.colony((0, 0), 8), field.colony((9000, 0), 30, date="2022-09-01")]
    assert field.miss(locate(records, k=1, method="heatmap").sites, (9000, 0))[0] < 150


def test_no_site_lies_in_the_open_sea(field_at):
    field = field_at(43.66, -1.44)  # a straight coast, with the sea to the west
    nests = field.rows(np.column_stack([np.zeros(150), np.arange(150) * 130]), kind="nest")
    xy = field.xy(locate(nests, k=50).candidates)
    assert (xy[:, 0] > -2000).all()


@pytest.fixture
def raster(tmp_path):
    rasterio = pytest.importorskip("rasterio")

    def write(crs, west, north, cell):
        """Stripes of three classes."""
        values = np.tile(np.arange(200, dtype="uint8") % 3, (200, 1))
        grid = {"crs": crs, "transform": rasterio.transform.from_origin(west, north, cell, cell)}
        with rasterio.open(
            tmp_path / "use.tif", "w", "GTiff", 200, 200, 1, dtype="uint8", **grid
        ) as file:
            file.write(values, 1)
        return tmp_path / "use.tif"

    return write


def test_a_raster_in_another_crs_draws_sites_to_the_nests_class(field, register, raster):
    from pyproj import Transformer

    def stripe(table):
        east, _ = Transformer.from_crs(4326, 32631).transform(table.latitude, table.longitude)
        return (east - 560_000) // 300 % 3

    nests, path = register[stripe(register) == 1], raster("EPSG:32631", 560_000, 5_690_000, 300)
    plan = locate(nests, k=20, radius_m=100, as_of="2024-10-01", covariates=[path])
    assert (stripe(plan.sites) == 1).all()
    assert plan.summary["covariates"]["use.tif"] > 0.9


def test_a_raster_that_misses_the_records_is_refused(register, raster):
    with pytest.raises(InputError, match=r"use\.tif has no values where the records are"):
        locate(register, covariates=[raster("EPSG:4326", 100, 10, 0.01)])


def test_a_file_that_is_no_raster_is_refused(register, tmp_path):
    pytest.importorskip("rasterio")
    (tmp_path / "notes.tif").write_text("no picture")
    with pytest.raises(InputError, match="not a raster"):
        locate(register, covariates=tmp_path / "notes.tif")


def test_nests_reported_long_after_the_plans_date_are_mentioned(field):
    nest = field.rows([(9000, 0)], kind="nest", date="2024-12-20")
    assert "20 December 2024" in " ".join(locate([field.colony((0, 0)), nest]).summary["notes"])
