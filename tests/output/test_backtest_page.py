from dataclasses import replace

import pandas as pd
import pytest

import nestfinder
from nestfinder.output.messages.backtest import headline


@pytest.fixture(scope="module")
def scored():
    outbreak = nestfinder.simulate(nests=4, sightings=60, mistaken=30)
    return nestfinder.backtest([outbreak.reports, outbreak.nests], as_of="2025-10-01", k=4)


@pytest.mark.parametrize(
    ("control", "verdict"),
    [(5, "beats every"), (8, "leads"), (10, "level"), (12, "trails"), (15, "loses")],
)
def test_the_verdict_sets_the_best_control_against_the_plans_interval(scored, control, verdict):
    table = pd.DataFrame(
        {"nests_found": [10, 1, control], "nests_found_low": 6, "nests_found_high": 14}
    )
    assert verdict in headline(replace(scored, table=table))


def test_the_page_opens_with_its_verdict_and_accounts_for_its_inputs(scored, tmp_path, open_page):
    html, _, excluded = scored.save(tmp_path)
    page = open_page(html, width=390)
    assert page.inner_text("h1") == headline(scored)
    defined = page.locator("#controls dt").all_inner_texts()
    assert {name.split(",")[0] for name in scored.table["method"][1:]} == set(defined)
    for reason, count in pd.read_csv(excluded)["reason"].value_counts().items():
        assert f"{reason}\t−{count}" in page.inner_text("#inputs")
    assert page.inner_text("#inputs").count("SHA-256") == 2
    assert page.evaluate("document.documentElement.scrollWidth") == 390
