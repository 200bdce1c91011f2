"""`backtest`, and its result."""

from pathlib import Path
from typing import Any

from nestfinder.analysis import backtest as analysis
from nestfinder.options import BacktestOptions, takes
from nestfinder.output.backtest import backtest_html, backtest_text
from nestfinder.output.folder import publish
from nestfinder.output.page import framed
from nestfinder.output.tables import csv_bytes


class Backtest(analysis.Scores):
    """How a plan and its controls would have done: `table` and `by_budget`."""

    def save(self, folder: str | Path) -> list[Path]:
        """Write backtest.html, backtest.csv and excluded.csv, and return their paths."""
        records = self.intake.records
        files = {
            "backtest.html": backtest_html(self).encode(errors="replace"),
            "backtest.csv": csv_bytes(self.table.round(4)),
            "excluded.csv": csv_bytes(
                records.loc[~records["used"], ["file", "row", "id", "reason"]]
            ),
        }
        return publish(folder, files, inputs=self.inputs)

    def __repr__(self) -> str:
        return backtest_text(self)

    def _repr_html_(self) -> str:
        return framed(backtest_html(self), "Back-test")


@takes(BacktestOptions)
def backtest(source: Any, **options: Any) -> Backtest:
    """Score the plan of the day `as_of`, and its controls, on the nests in `source` found later."""
    return Backtest(**vars(analysis.backtest(source, BacktestOptions.of(options))))
