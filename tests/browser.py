"""Fixtures that open pages in headless Chromium."""

import os
import shutil

import pytest

LAPTOP, PHONE = 1200, 360


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not (program := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    """Open a file. The test fails if the page logs anything, raises, opens a dialog or requests anything else."""
    context, incidents = browser.new_context(offline=True), []

    def open_page(path, width=LAPTOP):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        for event in ("console", "pageerror"):
            page.on(event, lambda incident: incidents.append(str(incident)))
        page.on("dialog", lambda dialog: (incidents.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url == path.as_uri() or incidents.append(request.url))
        page.goto(path.as_uri())
        return page

    yield open_page
    context.close()
    assert incidents == []
