"""A layout of traps in words."""

from nestfinder.analysis.traps import STANDING_DAYS, Layout
from nestfinder.output.language import _, distance, ngettext, percent
from nestfinder.output.messages import reading


def headline(layout: Layout) -> str:
    """How many traps, and what they cover."""
    n = len(layout.sites)
    share = percent(layout.covered[n])
    if len(layout.standing):
        return ngettext(
            "{n} more trap brings the cover to {share} of the expected nests",
            "{n} more traps bring the cover to {share} of the expected nests",
            n,
            share=share,
        )
    return ngettext(
        "{n} trap covers {share} of the expected nests",
        "{n} traps cover {share} of the expected nests",
        n,
        share=share,
    )


def purpose(layout: Layout) -> str:
    """Which hornets the traps are for, and when."""
    if layout.seen.date is None:
        return _("They are for foragers, around the nests that are still to be found.")
    if layout.for_queens:
        return _(
            "They are for queens in spring, from {day}, where the nests of the season before are "
            "likely to have sent them.",
            day=layout.seen.date,
        )
    return _(
        "They are for foragers, from {day}, around this season's nests that are still to be found.",
        day=layout.seen.date,
    )


def cover(layout: Layout) -> list[str]:
    """What cover means, what the standing traps give, and what twice the traps would."""
    radius = distance(layout.options.radius_m)
    lines = [_("A nest is covered if a trap is within {radius} of it.", radius=radius)]
    if layout.options.area is not None:
        lines.append(_("Only nests inside your area are counted."))
    if len(layout.standing):
        lines.append(
            ngettext(
                "The {n} trap that stands already covers {share}.",
                "The {n} traps that stand already cover {share}.",
                len(layout.standing),
                share=percent(layout.covered[0]),
            )
        )
    if (more := len(layout.covered) - 1) == 2 * layout.options.n:
        share = percent(layout.covered[-1])
        lines.append(
            _("Twice as many new traps, {n}, would bring it to {share}.", n=more, share=share)
        )
    elif more > len(layout.sites):
        share = percent(layout.covered[-1])
        lines.append(
            _("There is room for {n}, which would bring it to {share}.", n=more, share=share)
        )
    return lines


def cautions(layout: Layout) -> list[str]:
    """What the reader may not expect."""
    lines = []
    if len(layout.sites) < layout.options.n:
        lines.append(
            _(
                "Only {n} of the {asked} traps fit where nests are expected. Widen --area, or "
                "lower --min-separation or --radius.",
                n=len(layout.sites),
                asked=layout.options.n,
            )
        )
    if layout.options.as_of is None and layout.seen.date is not None:
        lines.append(_("The season follows from the last record. For another, give --as-of."))
    if len(layout.standing):
        lines.append(
            _(
                "A trap is taken to stand if it was checked in the last {n} days, or is on a "
                "sheet and waits for its first check.",
                n=STANDING_DAYS,
            )
        )
        if layout.for_queens and layout.options.as_of is None:
            lines.append(_("If last season's traps were taken in, give --as-of a day in spring."))
    return lines


def describe(layout: Layout) -> str:
    """The layout, for a terminal."""
    zones = (f"{z.level:.0%} in {z.area_km2:,.1f} km²" for z in layout.zones.itertuples())
    lines = [f"{headline(layout)}.", purpose(layout), " ".join(cover(layout))]
    lines.append(f"Zones of the expected nests: {', '.join(zones)}.")
    if excluded := layout.intake.excluded:
        lines.append(f"Rows left out: {reading.excluded(excluded)}.")
    return "\n".join(lines + cautions(layout) + reading.notes(layout.intake.notes))
