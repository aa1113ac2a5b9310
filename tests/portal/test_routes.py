from collections import defaultdict

from django.db import transaction
from django.http import HttpResponse
from django.test import Client
from django.urls import URLResolver, get_resolver, resolve

from tests.portal.routes import API, FOR_BROKERS, FOR_SCRAPERS, PAGES, PUBLIC, ROLES, stage
from tests.portal.routes_accounts import WITH_A_PROVIDER
from workspaces.models import AuditEntry


def served(patterns):
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            yield from served(pattern.url_patterns)
        else:
            methods = set(getattr(pattern.callback, "actions", ["get"])) - {"head"}
            yield from ((pattern.callback, method.upper(), str(pattern.pattern)) for method in methods)


def test_every_route_is_in_the_table():
    calls = [("GET", path) for path in (*PUBLIC, *FOR_BROKERS, *FOR_SCRAPERS, *WITH_A_PROVIDER, *PAGES)]
    calls += [(method, f"/api/v1/{path}") for method, path in map(str.split, API)]
    covered = {(resolve(path.format_map(defaultdict(int)).partition("?")[0]).func, method) for method, path in calls}
    routes = served(get_resolver().url_patterns)
    assert [(method, route) for view, method, route in routes if (view, method) not in covered] == []


def undone(attempt, *arguments):
    """The outcome, and whether it was audited as a change. Nothing of it stays."""
    with transaction.atomic():
        before = AuditEntry.objects.count()
        outcome = attempt(*arguments)
        changed = AuditEntry.objects.count() != before
        transaction.set_rollback(True)
    return outcome, changed


def test_each_page_opens_for_exactly_its_roles(world, broker, monkeypatch):
    """The thousands of refusals get their status alone. Drawing the same error page each time is half of the work."""
    monkeypatch.setattr("portal.views._error", lambda request, status, *_words: HttpResponse(status=status))
    ids, wrong = stage(world, broker), []
    for letter, name in ROLES.items():
        browser = getattr(world, name).browser
        for pattern, allowed in PAGES.items():
            path = pattern.format(**ids)
            for request in (browser.get,) if letter in allowed else (browser.get, browser.post):
                response, changed = undone(request, path)
                refused = response.status_code in (403, 404) and not changed
                opened = response.status_code in (200, 302, 405) and "/login/" not in response.get("Location", "")
                if not (opened if letter in allowed else refused):
                    wrong.append((name, request.__name__, pattern, response.status_code))
    assert wrong == []


def test_each_call_works_for_exactly_its_roles(world, broker):
    ids, wrong = stage(world, broker), []
    for call, rule in API.items():
        allowed, body, special = (*rule, None, None)[:3]
        method, path = call.format(**ids).split()
        body = body and {key: value.format(**ids) if isinstance(value, str) else value for key, value in body.items()}
        for letter, name in ROLES.items():
            (status, answer), changed = undone(getattr(world, name).send, method, f"/api/v1/{path}", body)
            if letter in allowed:
                right = status == special if special else 200 <= status < 300
            else:
                right = (status in (403, 404) or (status == 400 and "No such" in str(answer))) and not changed
            if not right:
                wrong.append((name, call, status, answer))
    assert wrong == []


def test_nothing_but_the_public_routes_opens_without_signing_in(db):
    visitor = Client()
    for pattern in PAGES:
        response = visitor.get(pattern.format_map(defaultdict(int)))
        assert (pattern, response.status_code, "login/" in response.url) == (pattern, 302, True)
    for method, path in map(str.split, API):
        assert (path, visitor.generic(method, f"/api/v1/{path}".format_map(defaultdict(int))).status_code) == (
            path,
            401,
        )
    assert [visitor.get(path, follow=True).status_code for path in PUBLIC] == [200] * len(PUBLIC)


def test_an_outsiders_lists_hold_only_what_is_public(world, broker):
    ids = stage(world, broker)
    lists = [
        call.split()[1]
        for call in API
        if call.startswith("GET") and call.count("/") == 1 and call[4:] not in ("me/", "drift/", "overview/", "health/")
    ]
    filled = {path for path in lists if world.outsider.all(path)}
    assert filled == {"users/", "tokens/", "sources/", "assets/"}
    assert (world.outsider.ids("users/"), world.outsider.ids("assets/")) == ([world.outsider.user.pk], [ids["listed"]])
