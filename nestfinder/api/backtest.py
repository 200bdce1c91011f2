"""`backtest`, and its result."""

from pathlib import Path
from typing import Any

from nestfinder.analysis import backtest as analysis
from nestfinder.options import BacktestOptions, takes
from nestfinder.output.backtest import backtest_html, headline, readable
from nestfinder.output.folder import publish
from nestfinder.output.tables import csv_bytes


class Backtest(analysis.Scores):
    """How a plan and its controls would have done: `table` and `by_budget`."""

    def save(self, folder: str | Path) -> list[Path]:
        """Write backtest.html and backtest.csv into a folder, and return their paths."""
        page, table = backtest_html(self).encode(), csv_bytes(self.table.round(4))
        return publish(folder, {"backtest.html": page, "backtest.csv": table}, inputs=self.inputs)

    def __repr__(self) -> str:
        return f"{headline(self)}\n\n{readable(self.table).to_string(index=False)}"

    def _repr_html_(self) -> str:
        return readable(self.table).to_html(index=False)


@takes(BacktestOptions)
def backtest(source: Any, **options: Any) -> Backtest:
    """Score the plan of the day `as_of`, and its controls, on the nests in `source` found later."""
    return Backtest(**vars(analysis.backtest(source, BacktestOptions.of(options))))
