import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, max_examples=50, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """Other people's data, which is no part of the project."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the real data sets in ../shared/data")
    return folder


@pytest.fixture(scope="module")  # Playwright holds the event loop, which notebooks need
def browser():
    """The Chromium on PATH. Without one the test is skipped, except in CI."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-quic"])


@pytest.fixture
def open_page(browser, tmp_path):
    """Open a path, a loopback URL or HTML text in the browser, and return Playwright's page.

    Requests to anywhere else are blocked, and listed in `page.blocked`. The browser is offline
    unless `online`. Any error in a script, or on the console of an offline page, fails the test.
    """
    contexts, errors = [], []

    def open_(source, *, width=1280, height=800, online=False):
        context = browser.new_context(
            viewport={"width": width, "height": height}, offline=not online, reduced_motion="reduce"
        )
        contexts.append(context)
        page = context.new_page()
        page.set_default_timeout(15_000)
        page.blocked = []

        def block(route):
            page.blocked.append(route.request.url)
            route.abort()

        context.route(re.compile(r"^(?!file:|data:|blob:|http://127\.0\.0\.1[:/])"), block)
        page.on("pageerror", lambda error: errors.append(error.stack))
        if not online:
            page.on("console", lambda line: line.type == "error" and errors.append(line.text))
        if isinstance(source, str) and not source.startswith("http://"):
            (path := tmp_path / f"page-{len(contexts)}.html").write_text(source, "utf-8")
            source = path
        page.goto(source.resolve().as_uri() if isinstance(source, Path) else source)
        return page

    yield open_
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture(scope="session")
def plant():
    """Colonies of the velutina's size around given nests: the points, and whose each one is."""

    def plant(nests, each=40, seed=0):
        rng = np.random.default_rng(seed)
        truth = rng.permutation(np.repeat(np.arange(len(nests)), each))
        return np.asarray(nests, float)[truth] + rng.normal(0, 250, (len(truth), 2)), truth

    return plant
