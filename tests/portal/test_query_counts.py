from django.db import connection
from django.test.utils import CaptureQueriesContext

LISTS = {
    "owner": "/ /workspaces/orders/topics/ /requests/ /audit/ /notifications/ topics/ grants/ requests/ audit/",
    "subscriber": "/marketplace/ /subscriptions/ /workspaces/billing/topics/?tab=granted assets/ subscriptions/",
    "curator": "/approvals/ /admin/market/asset/ /admin/market/subscription/ requests/?box=pending",
    "retail_admin": "/admin/topics/topic/ /admin/topics/grant/ /admin/approvals/request/ /admin/workspaces/auditentry/",
}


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


def test_a_list_costs_as_many_queries_at_thirty_rows_as_at_two(world):
    def grow(numbers):
        for number in numbers:
            asset = world.listed(world.topic(f"orders.t{number}"))
            world.subscribed(asset)
            world.subscribe(asset, "produce")

    grow(range(2))
    few = counts(world)
    grow(range(2, 30))
    assert counts(world) == few
