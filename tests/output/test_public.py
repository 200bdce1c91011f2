"""The map for a website."""

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

import nestfinder
from nestfinder.output.public import ROWS_PER_DEG, _squares, public_html
from nestfinder.spatial.projection import GEOD


@given(st.floats(-85, 85), st.floats(-180, 179.999))
def test_a_square_holds_its_position_and_is_over_2_km_wide(latitude, longitude):
    south, west, width = _squares(np.array([latitude]), np.array([longitude])).iloc[0]
    north = south + 1 / ROWS_PER_DEG
    assert south - 1e-9 <= latitude <= north + 1e-9
    assert west - 1e-9 <= longitude <= west + width + 1e-9
    sides = [(south, west + width, south), (north, west + width, north), (south, west, north)]
    assert min(GEOD.inv(west, start, east, end)[2] for start, east, end in sides) > 2000


def test_moving_records_within_their_squares_changes_no_byte(outbreak):
    nests = pd.DataFrame({"latitude": 51.0101, "longitude": [4.0101, 4.0102], "kind": "nest"})
    nests = nests.assign(date=["2024-08-02", "2024-09-20"], status="confirmed")
    table, rng = pd.concat([outbreak(), nests], ignore_index=True), np.random.default_rng(1)
    squares = _squares(table["latitude"].to_numpy(), table["longitude"].to_numpy())
    moved = table.assign(
        latitude=squares["south"] + rng.uniform(0.01, 0.99, len(table)) / ROWS_PER_DEG,
        longitude=squares["west"] + rng.uniform(0.01, 0.99, len(table)) * squares["width"],
    )
    first, second, fewer = (
        public_html(nestfinder.locate(one, k=2).results) for one in (table, moved, table[1:])
    )
    assert first == second != fewer


def test_it_counts_confirmed_reports_and_holds_nothing_else(fieldwork, open_page):
    html = public_html(fieldwork)
    page = open_page(html, width=390)
    assert page.locator(".figures dd").all_inner_texts() == ["42", "2", "1"]
    assert sum(page.evaluate("nestfinder.view.data.squares.hornets")) == 42
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    secrets = [*fieldwork.candidates["site_id"], fieldwork.summary["inputs"][0]["sha256"], '"r1"']
    secrets += [f"{one:.5f}" for one in fieldwork.records["latitude"][:41]]
    assert [secret for secret in secrets if secret in html] == []
