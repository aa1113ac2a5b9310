"""The main job on `topicmarket demo`: once in a browser, and once through the API alone."""

import re

from playwright.sync_api import expect

from portal.local.kafka import EmbeddedKafka
from tests.support.brokers import Broker
from tests.support.clients import App
from tests.support.waiting import eventually

expect.set_options(timeout=15_000)


def follow(page, *names):
    for name in names:
        page.get_by_role("link", name=name).first.click()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def copied_settings(page):
    press(page, "Show password")
    press(page, "Copy")
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    settings = dict(line.split("=", 1) for line in page.evaluate("navigator.clipboard.readText()").splitlines())
    username, password = re.findall(r'"(.*?)"', settings["sasl.jaas.config"])
    connection = {key.replace(".", "_"): value for key, value in settings.items()}
    return App(connection | {"username": username, "password": password})


def test_in_a_browser(sign_in):
    name = "orders.placed"
    developer = sign_in("retail-dev")
    follow(developer, "Topics", "New topic")
    developer.get_by_label("Name").fill(name)
    developer.get_by_label("Description").fill("Orders as they are placed")
    press(developer, "Create topic")
    expect(developer.locator("h2", has_text=name)).to_contain_text("Live")
    follow(developer, "Connection settings")
    copied_settings(developer).write(name, "first order")

    follow(developer, "Open the topic", "Publish")
    developer.get_by_label("Source").select_option("commerce")
    developer.get_by_label("Produce and consume").check()
    press(developer, "Ask to publish")
    follow(developer, "Topics")
    expect(developer.get_by_role("row", name=name)).to_contain_text("In review")
    follow(developer, "My Requests")
    expect(developer.get_by_role("row", name=name)).to_contain_text("Can decide: retail-admin")

    approver = sign_in("retail-admin")
    follow(approver, "Pending Approvals 1")
    approver.get_by_role("row", name=name).get_by_role("button", name="Approve").click()
    expect(developer.get_by_role("row", name=name)).to_contain_text("Approved")

    curator = sign_in("curator")
    follow(curator, "Assets", "Awaiting listing 2")
    curator.get_by_role("row", name=name).get_by_role("link", name="List", exact=True).click()
    expect(curator.get_by_label("Subscriptions need review")).to_be_checked()
    press(curator, "List in the marketplace")

    subscriber = sign_in("finance-dev")
    follow(subscriber, "Connection")
    billing = copied_settings(subscriber)
    follow(subscriber, "Marketplace")
    subscriber.get_by_role("searchbox").fill("placed")
    press(subscriber, "Search")
    follow(subscriber, name, "Subscribe")
    subscriber.get_by_label("Reason").fill("To invoice them")
    press(subscriber, "Subscribe")
    card = subscriber.locator("article", has_text=name)
    expect(card).to_contain_text("In review")
    assert not billing.can_read(name, "billing.browser")

    follow(curator, "Pending Approvals")
    curator.get_by_role("row", name=name).get_by_role("checkbox").check()
    press(curator, "Approve selected")
    expect(card).to_contain_text("Live")
    expect(card).to_contain_text(billing.connection["bootstrap_servers"])
    assert billing.read(name, "billing.browser") == ["first order"]
    assert not billing.can_write(name)

    follow(curator, "Subscriptions")
    curator.get_by_role("row", name=name).get_by_role("link", name="Revoke").click()
    press(curator, "Revoke")
    expect(curator.locator("#content")).to_contain_text("Revoked")
    subscriber.reload()
    expect(card).not_to_contain_text("Not live yet")
    assert not billing.can_read(name, "billing.again")


def test_through_the_api(demo):
    developer, approver, curator, subscriber = map(demo.api, ["retail-dev", "retail-admin", "curator", "finance-dev"])
    topic = developer.post("topics/", workspace="orders", name="orders.paid")
    developer.live(f"topics/{topic['id']}/")
    App(developer.live("workspaces/orders/connection/")).write("orders.paid", "first payment")

    asset = developer.post(f"topics/{topic['id']}/publish/", source="commerce", permission="both")
    assert asset["request"] in approver.ids("requests/?box=pending")
    approver.post(f"requests/{asset['request']}/approve/")
    curator.post(f"assets/{asset['id']}/list/", review_subscriptions=True)

    (found,) = subscriber.ids("assets/?search=orders.paid")
    subscription = subscriber.post("subscriptions/", asset=found, workspace="billing", permission="consume", reason="x")
    billing = App(subscriber.live("workspaces/billing/connection/"))
    assert not billing.can_read("orders.paid")

    curator.post(f"requests/{subscription['request']}/approve/")
    subscriber.live(f"subscriptions/{subscription['id']}/")
    assert billing.read("orders.paid", "billing.api") == ["first payment"]
    assert not billing.can_write("orders.paid")

    curator.post(f"subscriptions/{subscription['id']}/revoke/")
    subscriber.live(f"subscriptions/{subscription['id']}/")
    assert not billing.can_read("orders.paid")


def test_the_demo_has_live_traffic_and_beat_repairs_what_is_changed_by_hand(demo):
    billing = App(demo.api("finance-dev").live("workspaces/billing/connection/"))
    assert "order_id" in billing.read("orders.checkouts.v1", "billing.peek")[0]
    broker = Broker.attach(EmbeddedKafka.load(demo.data / "kafka"))
    before = broker.acls("shipping")
    admin = demo.api("admin")

    def repaired():
        return admin.all("audit/?action=credential.acls_repaired")

    broker.remove_acls("shipping", repaired)
    eventually(repaired)
    assert broker.acls("shipping") == before


def test_a_page_that_follows_changes_says_when_the_portal_is_out_of_reach(sign_in):
    page = sign_in("retail-dev")
    page.goto("/subscriptions/")
    page.context.set_offline(True)
    expect(page.get_by_text("The portal is not answering")).to_be_visible()
    page.context.set_offline(False)
    expect(page.get_by_text("The portal is not answering")).to_be_hidden()
    page.route("**/subscriptions/", lambda route: route.fulfill(status=502, body="Bad gateway"))
    expect(page.get_by_text("The portal is not answering")).to_be_visible()
    expect(page.locator("#live")).to_contain_text("billing.invoices-issued.v1")
    page.unroute("**/subscriptions/")
    page.context.clear_cookies()
    expect(page.get_by_role("button", name="Sign in")).to_be_visible()


def test_a_page_that_follows_changes_copes_with_answers_that_are_slower_than_its_asking(sign_in):
    page, held = sign_in("retail-dev"), []
    page.goto("/subscriptions/")
    page.route("**/subscriptions/", lambda route: held.append(route))
    page.wait_for_timeout(2500)  # one request is under way, and another waits for it
    page.locator("#live").evaluate("old => old.dataset.old = ''")
    (route,) = held
    route.continue_()
    expect(page.locator("#live:not([data-old])")).to_contain_text("billing.invoices-issued.v1")


def test_the_pages_have_their_styles_and_speak_chinese(sign_in):
    page = sign_in("curator")
    page.goto("/preferences/")
    page.get_by_label("Language").select_option("zh-hans")
    press(page, "Save")
    page.goto("/admin/market/asset/")
    expect(page.get_by_role("link", name="待上架")).to_be_visible()
    expect(page.locator(".tm-nav")).to_have_css("display", "flex")
    page.goto("/preferences/")
    page.get_by_label("语言").select_option("")
    press(page, "保存")
