import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.support.stack import Stack
from tests.support.waiting import require

_CHROMIUMS = ["chromium-headless-shell", "chromium", "chromium-browser"]  # the first takes the least time
_OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(scope="package")
def demo(tmp_path_factory):
    with Stack(tmp_path_factory.mktemp("demo") / "data", "demo", TOPICMARKET_SWEEP_SECONDS="5") as stack:
        yield stack
        assert "Traceback" not in stack.output


@pytest.fixture(scope="package")
def chromium():
    found = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, _CHROMIUMS)), None)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=require(found, "Chromium"), args=_OFFLINE)


@pytest.fixture(scope="package")
def developer(demo):
    return demo.api("retail-dev")


@pytest.fixture(scope="package")
def cookies():
    """By user. Each signs in once, because checking a password is slow by design."""
    return {}


@pytest.fixture
def sign_in(chromium, demo, cookies):
    """Gives a signed-in page. A script error, or a request to another host, fails the test."""
    contexts, faults = [], []

    def open_as(username, **options):
        contexts.append(
            chromium.new_context(base_url=demo.url, permissions=["clipboard-read", "clipboard-write"], **options)
        )
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: request.url.startswith(demo.url) or faults.append(request.url))
        page.context.add_cookies(cookies.get(username, []))
        page.goto("/")
        if username not in cookies:
            page.get_by_label("User name").fill(username)
            page.get_by_label("Password").fill(demo.password(username))
            with page.expect_navigation():
                page.get_by_role("button", name="Sign in").click()
            cookies[username] = page.context.cookies()
        return page

    yield open_as
    for context in contexts:
        context.close()
    assert faults == []
