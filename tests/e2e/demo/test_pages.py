"""The pages of `topicmarket demo` in a browser: for everyone, on every screen, and those that run by themselves."""

import json

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.e2e.demo.test_main_job import follow, press
from tests.support.clients import App
from tests.support.servers import Server
from tests.support.waiting import eventually

expect.set_options(timeout=30_000)
PAGES = {
    "retail-dev": """
        / /marketplace/ /marketplace/?q=nothing /marketplace/{asset}/ /marketplace/{asset}/subscribe/ /subscriptions/
        /requests/ /requests/{request}/ /notifications/ /access-review/ /preferences/ /audit/ /workspaces/orders/topics/
        /workspaces/orders/new-topic/ /topics/1/ /topics/1/config/ /topics/1/messages/ /topics/1/progress/ /grants/1/
        /progress/ /progress/{progress}/ /workspaces/orders/relays/ /relays/1/ /topics/1/lineage/ /tokens/""",
    "curator": "/approvals/ /admin/ /admin/market/asset/ /admin/market/asset/{asset}/change/",
}


@pytest.fixture
def visits(sign_in, developer):
    """Gives each main page, loaded in a browser with these options."""
    (asset,), request = developer.ids("assets/?topic=1"), developer.ids("requests/?box=mine")[0]
    progress = eventually(lambda: developer.post("clusters/local/refresh/") or developer.ids("progress/"), 60)[0]

    def visit(**options):
        for username, paths in PAGES.items():
            page = sign_in(username, **options)
            for path in paths.format(asset=asset, progress=progress, request=request).split():
                assert page.goto(path).ok, path
                expect(page.get_by_text("Reading…")).to_have_count(0)
                yield path, page

    return visit


def serious(page):
    options = {"resultTypes": ["violations"], "rules": {"region": {"enabled": False}}}  # slow, and never serious
    found = Axe().run(page, options=options).response["violations"]
    return [(each["id"], each["nodes"][0]["html"]) for each in found if each["impact"] in ("serious", "critical")]


def test_axe_finds_nothing_serious_in_the_light(visits):
    assert {path: found for path, page in visits() if (found := serious(page))} == {}


def test_on_a_dark_phone_axe_finds_nothing_serious_and_no_page_scrolls_sideways(visits):
    for path, page in visits(color_scheme="dark", viewport={"width": 375, "height": 700}):
        expect(page.locator("html.dark")).to_have_count(1)
        assert (path, page.evaluate("document.documentElement.scrollWidth"), serious(page)) == (path, 375, [])


def tab_to(page, target):
    expect(target).to_be_visible()
    for _ in range(80):
        if target.evaluate("element => element === document.activeElement"):
            assert target.evaluate("element => getComputedStyle(element).outlineStyle") != "none"
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"the keyboard doesn't reach {target}")


def use(page, role, name, *, typing=""):
    tab_to(page, page.get_by_role(role, name=name).first)
    page.keyboard.type(typing)
    page.keyboard.press("Enter")


def test_finding_subscribing_and_approving_take_only_a_keyboard(sign_in):
    page = sign_in("finance-dev", viewport={"width": 800, "height": 700})
    use(page, "button", "Menu")
    tab_to(page, page.locator(".tm-account summary"))
    page.keyboard.press("Enter")
    use(page, "button", "Dark")
    expect(page.locator("html.dark")).to_have_count(1)
    use(page, "link", "Marketplace")
    with page.expect_navigation():
        use(page, "searchbox", "Search names", typing="出库")
    use(page, "link", "warehouse-cn.outbound.v1")
    expect(page.get_by_text("出库单号")).to_be_visible()
    page.goto("/marketplace/?q=parcel")
    use(page, "link", "shipping.parcel-scans.v1")
    use(page, "link", "Subscribe")
    use(page, "textbox", "Reason", typing="To bill on delivery")
    use(page, "button", "Subscribe")

    curator = sign_in("curator")
    curator.goto("/approvals/")
    use(curator, "link", "Skip to the content")
    tab_to(curator, curator.get_by_role("row", name="To bill on delivery").get_by_role("button", name="Approve"))
    curator.keyboard.press("Enter")
    expect(page.locator("article", has_text="shipping.parcel-scans.v1")).to_contain_text("Live")


def test_messages_are_searched_paged_opened_exported_and_tailed(sign_in, developer):
    topic = developer.post("topics/", workspace="orders", name="orders.searched")["id"]
    developer.live(f"topics/{topic}/")
    app = App(developer.live("workspaces/orders/connection/"))
    app.write("orders.searched", *(json.dumps({"n": n, "big": 9007199254740993, "odd": n % 2}) for n in range(120)))
    page = sign_in("retail-dev")
    page.goto(f"/topics/{topic}/messages/")
    records = page.locator(".tm-record")
    expect(records).to_have_count(50)
    page.get_by_label("Text").fill("740993")
    page.get_by_label("JSON field").fill("odd")
    page.get_by_label("Equals").fill("1")
    with page.expect_navigation():
        page.get_by_role("button", name="Search").click()
    page.get_by_role("button", name="More").click()
    expect(page.get_by_text("That is all.")).to_be_visible()
    expect(records).to_have_count(60)
    with page.expect_download() as download:
        page.get_by_role("button", name="Export as JSON Lines").click()
    assert len(download.value.path().read_text().splitlines()) == 60
    records.first.click()
    expect(page.locator("pre:visible")).to_contain_text('"n": 119,\n  "big": 9007199254740993')

    page.goto(f"/topics/{topic}/messages/?q=740992")
    expect(page.get_by_text("No record matches.")).to_be_visible()
    page.goto(f"/topics/{topic}/messages/?partition=7")
    expect(page.get_by_role("alert")).to_contain_text("partitions 0 to 0")
    page.goto(f"/topics/{topic}/messages/")
    page.get_by_role("button", name="Live tail").click()
    expect(page.get_by_text("Following.")).to_be_visible()
    app.write("orders.searched", "<b>first</b>")
    expect(records).to_contain_text(["<b>first</b>"])
    page.get_by_role("button", name="Stop").click()
    app.write("orders.searched", "second")
    page.wait_for_timeout(2500)  # long enough for a tail that had not stopped to ask again
    expect(records).to_have_count(1)
    page.get_by_role("button", name="Continue").click()
    expect(records).to_contain_text(["<b>first</b>", "second"])


def test_the_admin_takes_a_keyboard_too_and_links_only_to_what_one_may_open(sign_in):
    page = sign_in("curator", viewport={"width": 375, "height": 700})
    page.goto("/admin/approvals/request/")
    use(page, "button", "Filters")
    use(page, "link", "Pending")
    use(page, "link", "billing.invoices-issued.v1")
    expect(page.locator("#content")).to_contain_text("retail-dev")
    expect(page.get_by_role("link", name="retail-dev")).to_have_count(0)
    use(page, "link", "more_horiz")
    expect(page.get_by_role("link", name="Reject").first).to_be_visible()


def test_a_letter_that_is_typed_outside_a_text_field_does_not_leave_the_page(sign_in):
    page = sign_in("admin")
    page.goto("/admin/topics/cluster/")
    page.locator(".addlink").first.evaluate("link => { link.click = () => window.clicked = true }")
    page.keyboard.press("c")
    assert page.evaluate("window.clicked") is None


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
