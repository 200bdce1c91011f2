import numpy as np
import pandas as pd

from nestfinder import seasons


def test_either_date_stands_in_for_the_other():
    days = {"date": ["1970-01-02", None, None], "reported": ["1970-01-05", "1970-01-09", None]}
    records = pd.DataFrame(days, dtype="datetime64[s]")
    np.testing.assert_equal(seasons.day_numbers(seasons.seen(records)), [1, 8, np.nan])
    np.testing.assert_equal(seasons.day_numbers(seasons.known(records)), [4, 8, np.nan])


def test_spring_is_six_months_later_in_the_south():
    days = ["2024-03-31", "2024-05-31", "2024-06-01", "2024-10-01", None]
    assert seasons.in_spring(days, 50).tolist() == [False, True, False, False, False]
    assert seasons.in_spring(days, -37).tolist() == [False, False, False, True, False]
