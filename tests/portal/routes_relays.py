"""The part of routes.py for relays and lineage."""

from topics.relays.models import DeadLetter

ALL, ORDERS = "AURFODVNSCXZ", "AURODV"
PAGES = {
    "/workspaces/orders/relays/": ORDERS,
    "/workspaces/orders/lineage/": ORDERS,
    "/topics/{topic}/lineage/": ORDERS,
    **{
        f"/workspaces/orders/{verb}/": "OD"
        for verb in ["new-forward", "new-push", "ask-host", "import-agent", "thrift"]
    },
    "/workspaces/orders/try-routes/": "OD",
    "/relays/{push}/": ORDERS,
    "/relays/{push}/dead-letters/": ORDERS,
    "/relays/{push}/stop/": "AOD",
    **{f"/relays/{{push}}/{verb}/": "OD" for verb in ["edit", "start", "new-secret", "delete", "retry", "discard"]},
    **{f"/dead-letters/{{letter}}/{verb}": "OD" for verb in ["", "retry/", "discard/"]},
    "/admin/relays/relay/": "AURF",
    "/admin/relays/relay/add/": "",
    "/admin/relays/relay/{push}/change/": "AUR",
    "/admin/relays/relay/{push}/history/": "AUR",
    "/admin/relays/relay/{push}/stop/": "A",
    "/admin/relays/allowedhost/": "AU",
    "/admin/relays/allowedhost/add/": "A",
    "/admin/relays/allowedhost/{host}/change/": "AU",
    "/admin/relays/allowedhost/{host}/history/": "AU",
    "/admin/relays/allowedhost/{host}/end/": "A",
}
API = {
    "GET workspaces/orders/lineage/": (ORDERS,),
    "GET topics/{topic}/lineage/": (ORDERS,),
    "POST workspaces/orders/import-agent/": ("OD", {}, 415),
    "POST workspaces/orders/thrift/": ("OD", {}, 415),
    "GET dead-letters/{letter}/": ("OD",),
    "GET pushes/{push}/secret/": ("OD",),
    "POST pushes/{push}/new-secret/": ("OD",),
    "GET push-hosts/": (ALL,),
    "POST push-hosts/": ("AOD", {"host": "hooks.example.com", "workspace": "orders"}),
    "GET push-hosts/{host}/": (ORDERS,),
    "DELETE push-hosts/{host}/": ("A",),
}
_ROUTES = {"forwards": [], "pushes": [{"url": "http://127.0.0.1:1/"}]}
for _kind, _id in (("forwards", "{forward}"), ("pushes", "{push}")):
    _body = {"source": "{topic}", "routes": _ROUTES[_kind]}
    API |= {
        f"GET {_kind}/": (ALL,),
        f"POST {_kind}/": ("OD", _body | {"workspace": "orders", "name": "new"}),
        f"POST {_kind}/try/": ("OD", _body),
        f"GET {_kind}/{_id}/": (ORDERS,),
        f"PATCH {_kind}/{_id}/": ("OD", {"name": "renamed"}),
        f"DELETE {_kind}/{_id}/": ("OD",),
        f"POST {_kind}/{_id}/start/": ("OD",),
        f"POST {_kind}/{_id}/stop/": ("AOD", None, 409),
        f"GET {_kind}/{_id}/dead-letters/": (ORDERS,),
        f"POST {_kind}/{_id}/dead-letters/retry/": ("OD",),
        f"POST {_kind}/{_id}/dead-letters/discard/": ("OD",),
    }


def stage(world, broker, ids):
    _ROUTES["forwards"][:] = [{"destination": world.topic("orders.copies")}]
    made = {"host": world.admin.post("push-hosts/", host="127.0.0.1", workspace="orders")["id"]}
    for kind, name in (("forwards", "forward"), ("pushes", "push")):
        body = {"workspace": "orders", "name": name, "source": ids["topic"], "routes": _ROUTES[kind]}
        made[name] = world.owner.post(f"{kind}/", **body)["id"]
    letter = DeadLetter.objects.create(relay_id=made["push"], partition=0, offset=0, size=1, timestamp=0, value=b"x")
    return made | {"letter": letter.pk}
