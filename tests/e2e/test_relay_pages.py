"""A push from its form to a retried dead letter, in a browser."""

from playwright.sync_api import expect

from tests.e2e.test_main_job import follow, press
from tests.e2e.test_pages import serious
from tests.support.clients import App
from tests.support.servers import Server

expect.set_options(timeout=30_000)


def test_a_push_is_tried_made_started_and_mended(demo, sign_in):
    api, page = demo.api("retail-dev"), sign_in("retail-dev")
    api.live(f"topics/{api.post('topics/', workspace='orders', name='orders.hooks')['id']}/")
    App(api.live("workspaces/orders/connection/")).write("orders.hooks", '{"n": 1}', '{"n": 2}', "<b>broken")
    with Server() as server:
        page.goto("/workspaces/orders/relays/")
        expect(page.get_by_role("row", name="app-checkouts")).to_contain_text("Running")
        follow(page, "New push")
        page.get_by_label("Name", exact=True).fill("hooks")
        page.get_by_label("Source topic").select_option(label="orders.hooks")
        page.get_by_label("Start from").fill("earliest")
        page.get_by_label("URL", exact=True).first.fill(server.url)
        page.get_by_label("Conditions").first.fill("n = 2")
        press(page, "Try on recent records")
        expect(page.locator("#trial")).to_contain_text("1 of the 3 newest")
        assert serious(page) == []
        press(page, "Create")
        follow(page, "Start")
        press(page, "Start")
        expect(page.get_by_role("link", name="Dead letters")).to_contain_text("1")
        follow(page, "Edit")
        page.get_by_label("Conditions").first.fill("")
        press(page, "Save")
        follow(page, "Dead letters")
        expect(page.get_by_role("row", name="no JSON")).to_contain_text("<b>broken")
        assert serious(page) == []
        follow(page, "Retry all")
        press(page, "Retry all")
        expect(page.get_by_role("link", name="Dead letters")).to_contain_text("0")
    assert server.bodies == ['{"n": 2}', "<b>broken"]
