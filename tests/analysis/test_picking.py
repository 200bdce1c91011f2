import numpy as np
import pandas as pd
import pytest

import nestfinder


@pytest.mark.parametrize("method", ["forage", "kmeans", "dbscan"])
def test_backtest_and_compare_score_the_sites_of_the_report(method):
    outbreak = nestfinder.simulate(nests=12, mistaken=0, seed=3)
    options = {"as_of": "2025-10-01", "k": 4, "radius_m": 100}
    sites = nestfinder.locate(outbreak.reports, method=method, **options).sites
    # A later nest at each site, and no other, so that any other plan misses some.
    nests = pd.DataFrame(sites[["latitude", "longitude"]]).assign(kind="nest", date="2025-10-20")
    source = [outbreak.reports, nests]
    scored = nestfinder.backtest(source, method=method, **options)
    compared = nestfinder.compare(source, methods=[method], jobs=1, **options)
    assert np.array_equal(scored.by_budget[method], [1, 2, 3, 4])
    assert compared.table["nests_found"].item() == 4


def test_an_unknown_method_gets_the_list():
    with pytest.raises(
        nestfinder.OptionError, match="no method 'means'.*forage, heatmap, kmeans, elkan"
    ):
        nestfinder.locate("unread.csv", method="means")
