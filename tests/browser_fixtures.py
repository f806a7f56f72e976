"""One headless Chromium for all page tests."""

import shutil

import pytest

# Playwright adds the flags for headless use itself.
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    """Stopped after each module, because Playwright's event loop would get in the way of other tests."""
    executable = shutil.which("chromium") or shutil.which("chromium-browser")
    if not executable:
        pytest.skip("needs chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=FLAGS)


@pytest.fixture
def page(browser):
    """A fresh Playwright page. A script error or a dialog on it fails the test."""
    page = browser.new_page(viewport={"width": 1280, "height": 900})
    surprises = []
    page.on("pageerror", lambda error: surprises.append(error))
    page.on("dialog", lambda dialog: (surprises.append(dialog.message), dialog.dismiss()))
    yield page
    page.close()
    assert not surprises
