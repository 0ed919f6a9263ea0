import pytest
from pytest_socket import enable_socket

from tests.browser.chromium import find_chromium, launch


@pytest.fixture(scope="package")
def browser():
    api = pytest.importorskip(
        "playwright.sync_api", reason="Playwright is absent; install the `browser` extra"
    )
    if not find_chromium():
        pytest.skip("Chromium is not on PATH")
    enable_socket()
    with api.sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def visit(browser):
    """Open a page. The test then fails on any console error, and on any request that leaves the page."""
    page = browser.new_page(viewport={"width": 1280, "height": 900})
    problems = []
    page.on("console", lambda message: message.type in ("error", "warning") and problems.append(message.text))
    page.on("pageerror", problems.append)

    def visit(url):
        own = url.partition("?")[0]
        page.on("request", lambda request: request.url.startswith(own) or problems.append(request.url))
        page.goto(url)
        return page

    yield visit
    page.close()
    assert problems == []
