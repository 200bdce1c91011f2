"""`compare`, and its result."""

from pathlib import Path
from typing import Any

from nestfinder.analysis.compare import findings
from nestfinder.options import CompareOptions, takes
from nestfinder.output.comparison import comparison_html, comparison_text
from nestfinder.output.folder import publish
from nestfinder.output.messages.comparison import method_notes
from nestfinder.output.page import framed
from nestfinder.output.tables import csv_bytes


class Comparison(findings.Findings):
    """The `best` method and `k`, all scores in `table`, k's `choice`, and sites' `agreement`."""

    def save(self, folder: str | Path) -> list[Path]:
        """Write comparison.html, comparison.csv and excluded.csv, and return their paths."""
        files = {
            "comparison.html": comparison_html(self).encode(errors="replace"),
            "comparison.csv": csv_bytes(self.table.round(6)),
            "excluded.csv": csv_bytes(self.excluded),
        }
        return publish(folder, files, inputs=self.inputs)

    def __repr__(self) -> str:
        return comparison_text(self)

    def _repr_html_(self) -> str:
        return framed(comparison_html(self), "Methods compared")


@takes(CompareOptions)
def compare(source: Any, **options: Any) -> Comparison:
    """Run every method, or those in `methods`, on the same records and budget, and score them."""
    found = findings.compare(source, CompareOptions.of(options))
    return Comparison(**vars(found) | {"table": found.table.assign(note=method_notes(found))})
