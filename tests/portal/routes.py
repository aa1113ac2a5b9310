"""Who may use each route. A route that is missing here fails test_routes.py.

A platform admin, U auditor, R Retail's admin, F Finance's admin, O, D and V owner, developer and viewer of `orders`,
N owner of `shipping` (Retail), S owner of `billing` (Finance), C manager of `commerce`, X manager of another source,
Z member of nothing.
"""

from tests.portal import routes_accounts, routes_clusters, routes_relays

_PARTS = (routes_accounts, routes_clusters, routes_relays)
ROLES = {
    "A": "admin",
    "U": "auditor",
    "R": "retail_admin",
    "F": "finance_admin",
    "O": "owner",
    "D": "developer",
    "V": "viewer",
    "N": "neighbour",
    "S": "subscriber",
    "C": "curator",
    "X": "other_curator",
    "Z": "outsider",
}
ALL = "".join(ROLES)
STAFF, RETAIL, ORDERS = "AURFCX", "AURODVN", "AURODV"
PUBLIC = ["/healthz", "/login/", "/admin/login/", "/api/v1/schema/", *routes_accounts.PUBLIC]
FOR_BROKERS = [
    "/kafka/any/token",
    "/kafka/any/introspect",
]  # these take a workspace's Kafka password; see test_plain.py

FOR_SCRAPERS = ["/metrics"]  # it takes an API token; see test_progress.py
PAGES = {
    "/": ALL,
    "/logout/": ALL,
    "/password/": ALL,
    "/audit/": ALL,
    "/notifications/": ALL,
    "/notifications/{notification}/": "R",
    "/requests/": ALL,
    "/requests/{request}/": ORDERS,
    "/requests/{request}/approve/": "R",
    "/requests/{request}/reject/": "R",
    "/requests/{request}/cancel/": "O",
    "/approvals/": ALL,
    "/approvals/approve/": ALL,
    "/workspaces/orders/": RETAIL,
    "/workspaces/orders/edit/": "ARO",
    "/workspaces/orders/set-member/": "ARO",
    "/workspaces/orders/remove-member/": "ARO",
    "/workspaces/orders/topics/": RETAIL,
    "/workspaces/orders/new-topic/": "OD",
    "/workspaces/orders/connection/": "OD",
    "/topics/{topic}/": RETAIL,
    "/topics/{topic}/config/": ORDERS,
    "/topics/{topic}/edit/": "OD",
    "/topics/{topic}/expand/": "OD",
    "/topics/{topic}/handover/": "O",
    "/topics/{topic}/request-access/": "ODN",
    "/workspaces/orders/delete/": "ARO",
    "/workspaces/orders/new-prefix/": "OD",
    "/workspaces/orders/applications/": ORDERS,
    "/workspaces/orders/why-denied/": ORDERS,
    "/prefixes/{prefix}/end/": "AO",
    "/drift/": ALL,
    "/credentials/{credential}/rotate/": "AO",
    "/credentials/{credential}/retire/": "AO",
    "/topics/{topic}/set-config/": "OD",
    "/topics/{topic}/unset-config/": "OD",
    "/topics/{topic}/publish/": "OD",
    "/topics/{topic}/share/": "O",
    "/topics/{topic}/delete/": "O",
    "/topics/{topic}/accept-drift/": "AO",
    "/topics/{topic}/revert-drift/": "AO",
    "/grants/{share}/": RETAIL,
    "/grants/{share}/change/": "O",
    "/grants/{share}/revoke/": "ON",
    "/credentials/{credential}/retry/": "AO",
    "/marketplace/": ALL,
    "/marketplace/{listed}/": ALL,
    "/marketplace/{awaiting}/": ORDERS + "C",
    "/marketplace/{listed}/subscribe/": "NS",
    "/marketplace/{listed}/withdraw/": "O",
    "/subscriptions/": ALL,
    "/subscriptions/{subscription}/": ORDERS + "FSC",
    "/subscriptions/{subscription}/unsubscribe/": "S",
    "/subscriptions/{subscription}/revoke/": "C",
    "/preferences/": ALL,
    "/join/": ALL,
    "/new-workspace/": ALL,
    "/requests/{request}/comment/": "ROD",
    "/requests/{rejected}/resubmit/": "O",
    "/marketplace/{listed}/asyncapi/": ALL,
    "/marketplace/{listed}/attachments/{brochure}/": ALL,
    "/marketplace/{listed}/deprecate/": "OC",
    "/marketplace/{listed}/reprieve/": "OC",
    "/subscriptions/{subscription}/renew/": "S",
    "/access-review/": ALL,
    "/access-review/revoke/": "ONSCX",
    "/attachments/{attachment}/": RETAIL,
    "/attachments/{attachment}/remove/": "OD",
    "/progress/": ALL,
    "/progress/{progress}/": RETAIL,
    "/progress/{progress}/reset/": "OD",
    "/groups/{group}/": RETAIL,
    "/workspaces/orders/alerts/": ORDERS,
    "/workspaces/orders/new-alert/": "OD",
    "/alerts/{alert}/remove/": "OD",
    "/topics/{topic}/progress/": ORDERS,
    "/topics/{topic}/messages/": "OD",
    "/topics/{topic}/messages/rows/": "OD",
    "/topics/{topic}/messages/0/0/": "OD",
    "/topics/{topic}/fields/": ORDERS,
    "/topics/{topic}/edit-fields/": "O",
    "/topics/{topic}/send/": "OD",
    "/topics/{topic}/configure/": "OD",
    "/admin/": STAFF,
    "/admin/jsi18n/": STAFF,
    "/admin/market/": STAFF,
}

# Model: who opens its list, the ID of one object, who sees that object, who adds one, and who runs each operation.
ADMIN = {
    "workspaces/user": ("AU", "user", "AU", "A", {"edit": "A", "password": "A"}),
    "workspaces/organization": (
        "AURF",
        "retail",
        "AUR",
        "A",
        dict.fromkeys(["edit", "set-member", "remove-member"], "AR"),
    ),
    "workspaces/workspace": (
        "AURF",
        "orders",
        "AUR",
        "ARF",
        dict.fromkeys(["edit", "set-member", "remove-member", "delete"], "AR"),
    ),
    "workspaces/auditentry": (STAFF, "entry", "AUR", "", {}),
    "approvals/request": (STAFF, "request", "AUR", "", {"approve": "R", "reject": "R", "cancel": ""}),
    "topics/cluster": (
        *("AU", "cluster", "AU", "A"),
        dict.fromkeys(
            ["test", "edit", "policy", "set-endpoint", "remove-endpoint", "remove", "quota", "principal", "adopt"], "A"
        ),
    ),
    "topics/topic": ("AURF", "topic", "AUR", "", {"accept-drift": "A", "revert-drift": "A"}),
    "topics/grant": ("AURF", "share", "AUR", "", {}),
    "topics/credential": ("AURF", "credential", "AUR", "", dict.fromkeys(["retry", "rotate", "retire"], "A")),
    "topics/applicationprefix": ("AURF", "prefix", "AUR", "", {"end": "A"}),
    "topics/adoption": ("AU", "adoption", "AU", "", {"start": "A"}),
    "market/assetsource": ("AUCX", "source", "AUC", "A", dict.fromkeys(["edit", "set-member", "remove-member"], "A")),
    "market/asset": ("AUCX", "listed", "AUC", "", dict.fromkeys(["list", "delist", "describe"], "C")),
    "market/subscription": ("AUCX", "subscription", "AUC", "", {"revoke": "C"}),
}
PAGES |= {
    "/admin/topics/cluster/{cluster}/registry/": "A",
    "/admin/market/assetsource/{source}/term/": "AC",
    "/admin/market/asset/{listed}/deprecate/": "C",
    "/admin/market/asset/{listed}/reprieve/": "C",
}
for _model, (_lists, _id, _sees, _adds, _operations) in ADMIN.items():
    PAGES |= {f"/admin/{_model}/": _lists, f"/admin/{_model}/add/": _adds}
    for _verb, _who in {"change": _sees, "history": _sees, **_operations}.items():
        PAGES[f"/admin/{_model}/{{{_id}}}/{_verb}/"] = _who

_NAMED = {"slug": "new", "name": "New"}
_ADDRESS = {"bootstrap_servers": "localhost:1", "security_protocol": "SASL_SSL", "sasl_mechanism": "SCRAM-SHA-512"}
_LISTS = "users organizations workspaces audit requests notifications clusters topics grants credentials sources assets"

# Call: who may make it, a valid body, and the status that they get where it isn't a success.
API = {
    **{
        f"GET {name}/": (ALL,)
        for name in [*_LISTS.split(), "subscriptions", "prefixes", "adoptions", "drift", "me", "audit/export"]
    },
    "POST me/password/": (ALL, {"current_password": "x", "password": "y"}, 400),
    "POST users/": ("A", {"username": "new"}),
    "GET users/{user}/": ("AUO",),
    "PATCH users/{user}/": ("A", {"is_auditor": True}),
    "POST users/{user}/password/": ("A", {"password": "a long sentence"}),
    "GET audit/{entry}/": (ORDERS,),
    "POST organizations/": ("A", _NAMED),
    "GET organizations/retail/": (RETAIL,),
    "PATCH organizations/retail/": ("AR", {"name": "x"}),
    "GET organizations/retail/members/": (RETAIL,),
    "POST organizations/retail/members/": ("AR", {"user": "outsider"}),
    "GET organizations/retail/members/viewer/": (RETAIL,),
    "PATCH organizations/retail/members/viewer/": ("AR", {"role": "admin"}),
    "DELETE organizations/retail/members/viewer/": ("AR",),
    "POST workspaces/": ("AR", _NAMED | {"organization": "retail"}),
    "GET workspaces/orders/": (RETAIL,),
    "PATCH workspaces/orders/": ("ARO", {"name": "x"}),
    "GET workspaces/orders/members/": (RETAIL,),
    "POST workspaces/orders/members/": ("ARO", {"user": "neighbour"}),
    "GET workspaces/orders/members/viewer/": (RETAIL,),
    "PATCH workspaces/orders/members/viewer/": ("ARO", {"role": "owner"}),
    "DELETE workspaces/orders/members/viewer/": ("ARO",),
    "GET workspaces/orders/connection/": ("OD",),
    "GET requests/{request}/": (ORDERS,),
    "POST requests/{request}/approve/": ("R",),
    "POST requests/{request}/reject/": ("R", {"comment": "x"}),
    "POST requests/{request}/cancel/": ("O",),
    "POST requests/approve/": (ALL, {"ids": [999999]}),
    "GET notifications/{notification}/": ("R",),
    "POST notifications/{notification}/read/": ("R",),
    "POST notifications/read/": (ALL,),
    "POST clusters/": ("A", {}, 400),
    "GET clusters/local/": (RETAIL + "FS",),
    "PATCH clusters/local/": ("A", {"name": "x"}),
    "DELETE clusters/local/": ("A", None, 409),
    "POST clusters/local/test/": ("A",),
    "PUT clusters/local/endpoints/external/": ("A", _ADDRESS),
    "DELETE clusters/local/endpoints/default/": ("A", None, 409),
    "POST topics/": ("OD", {"workspace": "orders", "name": "orders.new"}),
    "GET topics/{topic}/": (RETAIL,),
    "PATCH topics/{topic}/": ("OD", {"description": "x"}),
    "DELETE topics/{topic}/?confirm=orders.private": ("O",),
    "GET topics/{topic}/config/": (ORDERS,),
    "PATCH topics/{topic}/config/": ("OD", {"flush.ms": 5}),
    "GET topics/{topic}/impact/": ("O",),
    "POST topics/{topic}/accept-drift/": ("AO", None, 409),
    "POST topics/{topic}/revert-drift/": ("AO", None, 409),
    "POST topics/{topic}/publish/": ("OD", {"source": "commerce", "permission": "consume"}),
    "POST grants/": ("O", {"topic": "{topic}", "workspace": "shipping"}),
    "GET grants/{share}/": (RETAIL,),
    "PATCH grants/{share}/": ("O", {"permission": "consume"}),
    "DELETE grants/{share}/": ("ON",),
    "GET grants/{share}/connection/": ("N",),
    "GET credentials/{credential}/": (ORDERS,),
    "POST credentials/{credential}/retry/": ("AO", None, 409),
    "POST credentials/{credential}/rotate/": ("AO",),
    "POST credentials/{credential}/retire/": ("AO", None, 409),
    "GET grants/{share}/impact/": (RETAIL,),
    "DELETE workspaces/orders/?confirm=orders": ("ARO",),
    "GET workspaces/orders/impact/": ("ARO",),
    "GET workspaces/orders/why-denied/?topic=a&action=consume": (ORDERS,),
    "POST topics/{topic}/handover/": ("O", {"workspace": "billing"}),
    "POST topics/{topic}/request-access/": ("N", {"workspace": "shipping", "permission": "consume"}),
    "POST prefixes/": ("OD", {"workspace": "orders", "prefix": "other-app-"}),
    "GET prefixes/{prefix}/": (ORDERS,),
    "POST prefixes/{prefix}/end/": ("AO",),
    "GET clusters/local/scan/": ("A",),
    "GET clusters/local/plan/": ("AU",),
    "GET clusters/local/quotas/": (RETAIL + "FS",),
    "POST clusters/local/quotas/": ("A", {"workspace": "orders", "produce": 1000}),
    "POST clusters/local/principals/": ("A", {"workspace": "orders", "principal": "x"}, 409),
    "POST adoptions/": ("A", {"cluster": "local", "topics": {"legacy": "orders"}}),
    "GET adoptions/{adoption}/": ("AU",),
    "POST adoptions/{adoption}/adopt/": ("A",),
    "POST sources/": ("A", _NAMED),
    "GET sources/commerce/": (ALL,),
    "PATCH sources/commerce/": ("A", {"name": "x"}),
    "GET sources/commerce/members/": (ALL,),
    "POST sources/commerce/members/": ("A", {"user": "outsider"}),
    "GET sources/commerce/members/curator/": (ALL,),
    "PATCH sources/commerce/members/curator/": ("A", {"role": "manager"}),
    "DELETE sources/commerce/members/curator/": ("A",),
    "GET assets/{listed}/": (ALL,),
    "GET assets/{awaiting}/": (ORDERS + "C",),
    "PATCH assets/{listed}/": ("C", {"description": "x"}),
    "POST assets/{awaiting}/list/": ("C",),
    "POST assets/{listed}/delist/": ("C",),
    "POST assets/{listed}/withdraw/": ("O",),
    "GET assets/{listed}/impact/": ("OC",),
    "GET assets/facets/": (ALL,),
    "GET assets/{listed}/asyncapi/": (ALL,),
    "POST assets/{listed}/attachments/": ("C", {}, 415),
    "GET assets/{listed}/attachments/{brochure}/": (ALL,),
    "DELETE assets/{listed}/attachments/{brochure}/": ("C",),
    "POST assets/{listed}/deprecate/": ("OC", {"ends_at": "2099-01-01"}),
    "POST assets/{listed}/reprieve/": ("OC", None, 409),
    "POST sources/commerce/term/": ("AC", {"max_term_days": 30}),
    "GET subscriptions/{subscription}/impact/": (ORDERS + "FSC",),
    "POST subscriptions/{subscription}/renew/": ("S", None, 409),
    **{
        f"GET {name}/": (ALL,)
        for name in ["groups", "progress", "activity", "alerts", "attachments", "tags", "access-review", "overview"]
    },
    "GET access-review/export/": (ALL,),
    "POST access-review/revoke/": (ALL, {"ids": [999999]}),
    "GET me/preferences/": (ALL,),
    "PATCH me/preferences/": (ALL, {"language": "en"}),
    "POST requests/join/": (ALL, {"workspace": "nowhere"}, 400),
    "POST requests/new-workspace/": (ALL, _NAMED),
    "POST requests/{request}/comment/": ("ROD", {"comment": "x"}),
    "POST requests/{rejected}/resubmit/": ("O",),
    "POST attachments/": (ALL, {}, 415),
    "GET attachments/{attachment}/": (RETAIL,),
    "GET attachments/{attachment}/content/": (RETAIL,),
    "DELETE attachments/{attachment}/": ("OD",),
    "POST clusters/local/refresh/": (RETAIL + "FS",),
    "POST clusters/local/registry/": ("A", {"url": ""}),
    "POST topics/{topic}/config/impact/": ("OD", {"retention.ms": 3600000}),
    "GET topics/{topic}/fields/": (ORDERS,),
    "PATCH topics/{topic}/fields/": ("O", {"example": "x"}),
    "POST topics/{topic}/fields/infer/": ("O",),
    "GET topics/{topic}/progress/": (ORDERS,),
    "GET topics/{topic}/messages/": ("OD",),
    "POST topics/{topic}/messages/": ("OD", {"value": "x"}),
    "GET topics/{topic}/messages/export/": ("OD",),
    "GET topics/{topic}/messages/0/0/": ("OD",),
    "GET groups/{group}/": (RETAIL,),
    "GET progress/{progress}/": (RETAIL,),
    "GET progress/{progress}/history/": (RETAIL,),
    "POST progress/{progress}/reset/": ("OD", {"to": "earliest", "preview": True}),
    "GET activity/{log}/": (ORDERS,),
    "GET activity/{log}/history/": (ORDERS,),
    "POST alerts/": ("OD", {"workspace": "orders", "when": "stuck"}),
    "GET alerts/{alert}/": (ORDERS,),
    "DELETE alerts/{alert}/": ("OD",),
    "POST subscriptions/": ("S", {"asset": "{listed}", "workspace": "billing", "permission": "produce", "reason": "x"}),
    "GET subscriptions/{subscription}/": (ORDERS + "FSC",),
    "POST subscriptions/{subscription}/revoke/": ("C",),
    "POST subscriptions/{subscription}/unsubscribe/": ("S",),
}


for _part in _PARTS:
    PAGES |= _part.PAGES
    API |= _part.API


def stage(world, broker):
    """One of everything. Gives the IDs that the paths above name."""
    listed = world.listed()
    awaiting = world.publish(world.topic("orders.awaiting"))
    world.retail_admin.post(f"requests/{awaiting['request']}/approve/")
    prefix = world.owner.post("prefixes/", workspace="orders", prefix="orders.app-")
    world.admin.post(f"requests/{prefix['request']}/approve/")
    broker.create_topic("legacy")
    ids = {
        "prefix": prefix["id"],
        "adoption": world.admin.post("adoptions/", cluster="local", topics={"legacy": "orders"})["id"],
        "listed": listed["id"],
        "awaiting": awaiting["id"],
        "subscription": world.subscribed(listed)["id"],
        "share": world.share(world.topic("orders.shared")),
        "topic": world.topic("orders.private"),
        "request": world.publish(world.topic("orders.reviewed"))["request"],
        "notification": world.retail_admin.ids("notifications/")[0],
        "credential": world.owner.ids("credentials/")[0],
        "entry": world.audited("topic.created")[0]["id"],
        "user": world.owner.user.pk,
        "retail": world.retail.pk,
        "orders": world.orders.pk,
        "source": world.commerce.pk,
        "cluster": world.orders.topics.first().cluster_id,
    }
    broker.fill("orders.private", ['{"id": 1}'])
    broker.commit("orders.reader", "orders.private", {0: 0})
    world.poll()
    (progress,) = world.owner.all(f"topics/{ids['topic']}/progress/")
    rejected = world.publish(world.topic("orders.rejected"))["request"]
    world.retail_admin.post(f"requests/{rejected}/reject/", comment="No")
    ids |= {
        "progress": progress["id"],
        "group": progress["group_id"],
        "log": world.owner.ids(f"activity/?topic={ids['topic']}")[0],
        "alert": world.owner.post("alerts/", workspace="orders", when="retention")["id"],
        "rejected": rejected,
        "attachment": world.owner.upload("attachments/", "notes.txt", b"x", topic=ids["topic"])["id"],
        "brochure": world.curator.upload(f"assets/{listed['id']}/attachments/", "brochure.txt", b"x")["id"],
    }
    for part in _PARTS:
        ids |= part.stage(world, broker, ids)
    return ids
