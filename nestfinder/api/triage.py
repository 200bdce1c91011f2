"""`triage`, and the queue that its command saves."""

from pathlib import Path
from typing import Any

import pandas as pd

from nestfinder.analysis.triage.queue import Ranking, rank_reports
from nestfinder.options import TriageOptions, takes
from nestfinder.output.queue import queue_table, queue_text, save_queue


class Queue(Ranking):
    """The open reports, most urgent first."""

    @property
    def table(self) -> pd.DataFrame:
        """One row for each open report."""
        return queue_table(self).reset_index(drop=True)

    def save(self, folder: str | Path) -> list[Path]:
        """Write the queue, its page and the lists of what is not in it. Return their paths."""
        return save_queue(self, folder)

    def __repr__(self) -> str:
        return queue_text(self)


@takes(TriageOptions)
def triage(source: Any, **options: Any) -> pd.DataFrame:
    """The open reports, most urgent first, each with its probability and the reason in words."""
    return triage_queue(source, **options).table


@takes(TriageOptions)
def triage_queue(source: Any, **options: Any) -> Queue:
    """The same as `triage`, as a queue that can also describe and save itself."""
    return Queue(**vars(rank_reports(source, TriageOptions.of(options))))
