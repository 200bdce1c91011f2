"""A comparison's verdicts in words."""

from nestfinder.analysis.compare.findings import Findings
from nestfinder.clustering.choice import WITHIN_FLIGHT
from nestfinder.output.language import N_, _, distance, ngettext, share
from nestfinder.output.messages import sites
from nestfinder.output.messages.places import places

NOTES = {
    "failed": N_("Failed: {error}"),
    "not_installed": N_('Not installed. To add it, run: pip install ".[clustering]"'),
    "ran_without": N_("Ran without {flags}."),
}


def method_notes(findings: Findings) -> list[str]:
    """What there is to say of each method in the table, or ""."""
    notes = map(findings.notes.get, findings.table["method"])
    return [_(NOTES[note.code], **note.values) if note else "" for note in notes]


def headline(findings: Findings) -> str:
    """The method and the budget to use."""
    if findings.best is None:
        return _("No method gave a site")
    return _("Use {method}, with k = {k}", method=findings.best, k=str(findings.k))


def why_best(findings: Findings) -> str:
    """What put the best method first, and how far behind the next is."""
    if findings.best is None:
        return ""
    later = findings.summary["later_nests"]
    best, *others = findings.ranked.itertuples()
    budget = sites.budget(findings.options.k)
    if later:
        found = {"sites": budget, "found": best.nests_found, "n": later}
        said = [_("With {sites}, it finds {found} of the nests reported later ({n}).", **found)]
    else:
        expected = sites.nests(best.expected_nests)
        said = [_("With {sites}, it expects {expected} nests.", sites=budget, expected=expected)]
    for other in others[:1]:
        score = other.nests_found if later else sites.nests(other.expected_nests)
        said.append(_("Next is {method}, with {score}.", method=other.method, score=score))
    if not later:
        said.append(
            _(
                "Those figures are the model's own, which favours its method, forage. For a fair "
                "test, give --as-of and the nests that were found later."
            )
        )
    return " ".join(said)


def choice(findings: Findings) -> str:
    """How many colonies the records suggest."""
    chosen, budget = findings.choice, findings.options.k
    if chosen.colonies is None:
        verdict = _(
            "Suggested number of colonies: more than {n}, against a budget of {k}. Even that many "
            "clusters are wider than foragers fly, so search as many sites as you can afford.",
            n=chosen.curve.index.max(),
            k=budget,
        )
    else:
        verdict = _(
            "Suggested number of colonies: {n}, against a budget of {k}. With that many, at least "
            "{share} of the records are within flight of a centre.",
            n=chosen.colonies,
            k=budget,
            share=share(WITHIN_FLIGHT),
        )
    if chosen.knee is None or chosen.best_silhouette is None:
        return verdict + " " + _("There are too few places for an elbow.")
    marks = {"knee": chosen.knee, "best": chosen.best_silhouette}
    elbow = _("The elbow is at k = {knee}, and the silhouette is highest at k = {best}.", **marks)
    return f"{verdict} {elbow}"


def agreement(findings: Findings) -> str:
    """Whether the methods choose the same places, of those that are worth a search."""
    shared, methods = findings.worthwhile, len(findings.scene.sites)
    if methods < 2:
        return _("Agreement needs two methods or more.")
    if shared.empty:
        return _("No two methods share a place that is worth a search.")
    best = shared.iloc[0]
    top = _(
        "{place}, which {votes} of them choose within {distance}",
        place=places([best.latitude], [best.longitude])[0],
        votes=best.votes,
        distance=distance(findings.summary["agreement_m"]),
    )
    if not best.majority:
        return _(
            "No place worth a search has most of the {methods} methods behind it. The nearest to "
            "that is {top}.",
            methods=methods,
            top=top,
        )
    return ngettext(
        "Most of the {methods} methods agree on {n} place worth a search: {top}.",
        "Most of the {methods} methods agree on {n} places worth a search. The best is {top}.",
        shared["majority"].sum(),
        methods=methods,
        top=top,
    )


def basis(findings: Findings) -> str:
    """What the methods were given, and what they are scored on."""
    summary, options = findings.summary, findings.options
    given = _(
        "Records clustered: {n}. The budget is {sites}, and the foraging range {range}.",
        n=summary["clustered"],
        sites=sites.budget(options.k),
        range=distance(summary["range_m"]),
    )
    if summary["later_nests"]:
        radius = distance(options.radius_m)
        return (
            given
            + " "
            + _("A later nest counts as found within {radius} of a site.", radius=radius)
        )
    if options.as_of:
        return given + " " + _("The records hold no later nest to score the sites on.")
    return given
