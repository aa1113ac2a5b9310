from django.db import connection
from django.test.utils import CaptureQueriesContext

LISTS = {
    "owner": "/ /workspaces/orders/topics/ /requests/ /audit/ /notifications/ topics/ grants/ requests/ audit/",
    "subscriber": "/marketplace/ /subscriptions/ /workspaces/billing/topics/?tab=granted assets/ subscriptions/",
    "curator": "/approvals/ /admin/market/asset/ /admin/market/subscription/ requests/?box=pending",
    "retail_admin": "/admin/topics/topic/ /admin/topics/grant/ /admin/approvals/request/ /admin/workspaces/auditentry/",
}


LISTS["owner"] += " /access-review/ /progress/ /progress/?tab=topics access-review/ progress/ groups/ activity/"
LISTS["subscriber"] += " /marketplace/?q=orders&tag=t /requests/?kind=subscribe assets/?search=orders assets/facets/"
LISTS["curator"] += " /admin/ /approvals/?tab=history /access-review/?unused_days=0 requests/?box=history overview/"


def counts(world):
    found = {}
    for name, paths in LISTS.items():
        person = getattr(world, name)
        browser = person.browser
        for path in paths.split():
            with CaptureQueriesContext(connection) as queries:
                response = browser.get(path) if path.startswith("/") else person.client.get(f"/api/v1/{path}")
            assert response.status_code == 200
            found[path] = len(queries)
    return found


def test_a_list_costs_as_many_queries_at_thirty_rows_as_at_two(world, broker):
    def grow(numbers):
        for number in numbers:
            asset = world.listed(world.topic(f"orders.t{number}"), tags=["t", f"t{number}"])
            world.subscribed(asset, expires_at="2099-01-01")
            broker.commit(f"billing.g{number}", f"orders.t{number}", {0: 0})
            world.subscribe(asset, "produce")
        world.poll()

    grow(range(2))
    few = counts(world)
    grow(range(2, 30))
    assert counts(world) == few
