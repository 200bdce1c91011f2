"""Matplotlib figures as part of a page."""

import re
from io import StringIO
from typing import Any

from markupsafe import Markup

#: Told apart with any common colour blindness, and dark enough to carry white text.
PALETTE = ("#332288", "#117733", "#aa4499", "#0072b2", "#882255", "#00807a", "#6f6a12")


def new_axes(vertical: str, horizontal: str, size: tuple[float, float] = (5.6, 3.2)) -> Any:
    """The axes of a new figure, with these labels and this size in inches."""
    from matplotlib.figure import Figure

    axes = Figure(figsize=size, layout="constrained").subplots()
    axes.set(xlabel=horizontal, ylabel=vertical)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def inline_svg(figure: Any, description: str) -> Markup:
    """The figure as an SVG element that scales with its box, the same bytes every time.

    The description is for screen readers, and keeps the ids of a page's figures apart. Draw users'
    text with parse_math=False.
    """
    from matplotlib import rc_context

    text = StringIO()
    with rc_context({"svg.hashsalt": description, "svg.fonttype": "none"}):
        blank = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        figure.savefig(text, format="svg", metadata=blank, transparent=True)
    svg = text.getvalue().partition("<svg")[2]
    # Matplotlib's one style rule selects `*`, which inline would reach the whole page.
    svg = re.sub(r"<style.*?</style>", "", svg, count=1, flags=re.DOTALL)
    return Markup('<svg class="chart" role="img" aria-label="{}"').format(description) + Markup(svg)
