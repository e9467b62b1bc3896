"""Headless Chromium, for the tests of the reports and the labelling page."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]
HOSTILE = "<script>window.hacked=1</script><img src=x onerror='window.hacked=1'>"
LAPTOP, PHONE = {"width": 1366, "height": 768}, {"width": 375, "height": 740}


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_QUIET)


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("the browser tests need `chromium` on the PATH")
    with chromium() as launched:
        yield launched


def watched_page(browser, viewport=LAPTOP):
    """A page that records its ``errors`` and ``requests``."""
    page = browser.new_page(viewport=viewport)
    page.errors, page.requests = [], []
    page.on("console", lambda message: message.type == "error" and page.errors.append(message.text))
    page.on("pageerror", lambda error: page.errors.append(str(error)))
    page.on("request", lambda request: page.requests.append(request.url))
    return page


def spills(page):
    """The texts that stick out of their card, or have a word of up to 30 letters broken over two lines."""
    return page.evaluate(
        """() => [...document.querySelectorAll("th, td")].filter((cell) => {
          const card = cell.closest("figure").getBoundingClientRect(), range = document.createRange();
          range.selectNodeContents(cell);
          if (range.getBoundingClientRect().right > card.right) return true;
          const text = (cell.querySelector("bdi") ?? cell).firstChild;
          return !/\\S{31}/.test(cell.textContent) && [...cell.textContent.matchAll(/\\w+/g)].some((word) => {
            range.setStart(text, word.index);
            range.setEnd(text, word.index + word[0].length);
            return range.getClientRects().length > 1;
          });
        }).map((cell) => cell.textContent)"""
    )


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")
