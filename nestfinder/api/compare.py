"""`compare`, and its result."""

from pathlib import Path
from typing import Any

from nestfinder.analysis.compare import findings
from nestfinder.options import CompareOptions, takes
from nestfinder.output.comparison import comparison_html, comparison_text, method_notes
from nestfinder.output.folder import publish
from nestfinder.output.page import framed
from nestfinder.output.tables import csv_bytes


class Comparison(findings.Findings):
    """The methods' scores in `table`, the choice of k in `choice`, shared sites in `agreement`."""

    def save(self, folder: str | Path) -> list[Path]:
        """Write comparison.html and comparison.csv into a folder, and return their paths."""
        page, table = comparison_html(self).encode(), csv_bytes(self.table.round(6))
        return publish(
            folder, {"comparison.html": page, "comparison.csv": table}, inputs=self.inputs
        )

    def __repr__(self) -> str:
        return comparison_text(self)

    def _repr_html_(self) -> str:
        return framed(comparison_html(self), "Methods compared")


@takes(CompareOptions)
def compare(source: Any, **options: Any) -> Comparison:
    """Run every method, or those in `methods`, on the same records and budget, and score them."""
    found = findings.compare(source, CompareOptions.of(options))
    return Comparison(**vars(found) | {"table": found.table.assign(note=method_notes(found))})
