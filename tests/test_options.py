from dataclasses import fields
from pathlib import Path

import numpy as np
import pytest

from nestfinder import OptionError
from nestfinder.options import PlanOptions, TriageOptions

SWITCHES = [
    (group, spec.name)
    for group in (PlanOptions, TriageOptions)
    for spec in fields(group)
    if spec.default is False
]


@pytest.mark.parametrize(("group", "name"), SWITCHES)
def test_a_switch_takes_words_at_their_meaning(group, name):
    for off, on in [("false", "TRUE"), ("No", "yes"), (0, 1), (np.False_, np.True_)]:
        assert getattr(group.of({name: off}), name) is False
        assert getattr(group.of({name: on}), name) is True
    with pytest.raises(OptionError, match="True or False"):
        group.of({name: "never"})


def test_a_tilde_is_the_home_folder_in_every_path(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    plan = PlanOptions.of(dict.fromkeys(["area", "basemap", "crews", "since", "covariates"], "~/x"))
    assert {plan.area, plan.basemap, plan.crews, plan.since, *plan.covariates} == {tmp_path / "x"}
    assert TriageOptions.of({"photos": "~/x"}).photos == tmp_path / "x"
    assert PlanOptions.of({"crews": "~$crews.xlsx"}).crews == Path("~$crews.xlsx")
