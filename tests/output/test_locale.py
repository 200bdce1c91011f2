"""The catalogues hold every message of the package, and no other."""

import re
from dataclasses import replace
from pathlib import Path
from string import Formatter

import pytest
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po

import nestfinder
from nestfinder.analysis.picking import METHODS
from nestfinder.options import LANGUAGES
from nestfinder.output.language import _, day, language, ngettext, number, percent
from nestfinder.output.report import report_html
from nestfinder.schema import Reason, Status
from nestfinder.species import HORNETS

PACKAGE = Path(nestfinder.__file__).parent
OTHERS = [code for code in LANGUAGES if code != "en"]


def messages():
    """Every marked message, and the codes that are their own English."""
    readers = [("**.py", "python"), ("**.html", "jinja2"), ("**.js", "javascript")]
    marks = {"_": None, "N_": None, "ngettext": (1, 2)}
    found = extract_from_dir(PACKAGE, readers, {"**.html": {"silent": "false"}}, marks)
    codes = [*map(str, Reason), *map(str, Status), *(it.family for it in METHODS.values())]
    codes += [hornet.source for hornet in HORNETS if hornet.source]
    return list(dict.fromkeys([*(entry[2] for entry in found), *codes]))


def catalogue(code):
    with (PACKAGE / "output/locale" / f"{code}.po").open("rb") as file:
        return [entry for entry in read_po(file) if entry.id]


def fixed_parts(text):
    """What a translation must keep: the names to fill in, the tags, and the flags."""
    names = {name for _, name, _, _ in Formatter().parse(text) if name}
    return names, sorted(re.findall(r"</?\w+>|--[a-z-]+", text))


@pytest.mark.parametrize("code", OTHERS)
def test_no_message_is_missing_or_stale(code):
    assert {entry.id for entry in catalogue(code)} == set(messages())


@pytest.mark.parametrize("code", OTHERS)
def test_each_translation_is_finished_and_keeps_its_fixed_parts(code):
    for entry in catalogue(code):
        forms = (entry.id, entry.string) if entry.pluralizable else ([entry.id], [entry.string])
        for english, translated in zip(*forms, strict=True):
            assert translated and not entry.fuzzy, english
            assert fixed_parts(translated) == fixed_parts(english), english


def test_numbers_dates_and_plurals_follow_the_language_of_the_call():
    with language("fr"):
        assert (number(1234.5, 1), day("2024-08-01")) == ("1\u202f234,5", "1 août 2024")
        assert percent(0.62).split() == ["62", "%"]
        assert ngettext("{n} site", "{n} sites", 0) == "0 site"
    assert (_("Evidence"), ngettext("{n} site", "{n} sites", 0)) == ("Evidence", "0 sites")


@pytest.mark.parametrize(
    ("code", "slider", "legend"),
    [
        ("fr", "28 août 2024", "Signalements rejetés"),
        ("nl", "28 augustus 2024", "Afgekeurde meldingen"),
        ("de", "28. August 2024", "Abgelehnte Meldungen"),
        ("es", "28 de agosto de 2024", "Avisos rechazados"),
    ],
)
def test_a_report_is_translated_with_its_scripts(fieldwork, open_page, code, slider, legend):
    results = replace(fieldwork, options=replace(fieldwork.options, language=code))
    page = open_page(report_html(results), width=390)
    page.locator("tr.site").first.click()
    assert page.get_attribute("html", "lang") == code
    assert page.inner_text("#day-label").endswith(slider)
    assert page.get_by_label(legend).count() == 1
    assert not re.search(r"\b(the|with|and|sightings?)\b", page.inner_text("body"))
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_files_keep_their_english(outbreak, tmp_path):
    for code in ("en", "de"):
        nestfinder.locate(outbreak(), k=1, language=code).save(tmp_path / code)
    for name in ("sites.csv", "excluded.csv"):
        assert (tmp_path / "en" / name).read_bytes() == (tmp_path / "de" / name).read_bytes()
