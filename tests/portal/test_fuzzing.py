"""Schemathesis makes valid and invalid calls from the API's own schema. FUZZ_EXAMPLES=25 makes a long run."""

import json
import os
import re
from contextlib import suppress
from unittest import SkipTest
from urllib.parse import urlencode

import schemathesis
from django.test import Client
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis.errors import Unsatisfiable
from schemathesis import GenerationMode

from tests.portal.routes import API, stage
from tests.portal.test_routes import undone
from tests.support.servers import Server

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "2"))


def pinned(value, closed):
    """Whatever names a place to connect to names a closed port of this machine."""
    if isinstance(value, dict):
        places = {"bootstrap_servers": closed.removeprefix("http://"), "url": closed}
        return {key: places.get(key) or pinned(item, closed) for key, item in value.items()}
    return [pinned(item, closed) for item in value] if isinstance(value, list) else value


def test_no_call_gives_a_500(world, broker):
    ids, closed, failures, statuses = stage(world, broker), Server().url, {}, set()
    known = {}  # real paths and valid bodies, so that calls get past the first lookup
    for call, rule in API.items():
        method, path = call.format(**ids).partition("?")[0].split()
        body = {k: v.format(**ids) if isinstance(v, str) else v for k, v in ((*rule, None)[1] or {}).items()}
        known[method, f"/api/v1/{path}"] = body

    def send(case, person):
        pattern = re.sub(r"\{\w+\}", "[^/]+", case.operation.path)
        path, valid = next(
            (
                (path, body)
                for (method, path), body in known.items()
                if method == case.method and re.fullmatch(pattern, path)
            )
        )
        query, body = urlencode(case.query or {}, doseq=True, errors="surrogatepass"), case.body
        references = {key: valid[key] for key in ("workspace", "topic", "source", "asset", "cluster") if key in valid}
        text = json.dumps(pinned(body | references if isinstance(body, dict) else body, closed), default=lambda _: {})
        person.client.raise_request_exception = False
        response, _changed = undone(person.client.generic, case.method, f"{path}?{query}", text, "application/json")
        response.streaming and response.getvalue()
        statuses.add(response.status_code)
        if response.status_code == 500:
            failures[case.operation.label] = (query, text[:300], repr(response.exc_info[1]))

    for result in schemathesis.openapi.from_dict(Client().get("/api/v1/schema/").json()).get_all_operations():
        for mode in GenerationMode:

            @settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
            @given(result.ok().as_strategy(generation_mode=mode))
            def fuzz(case):
                for person in (world.owner, world.admin):
                    send(case, person)

            with suppress(Unsatisfiable, SkipTest):
                fuzz()
    assert failures == {}
    assert {200, 201, 400, 403, 409} <= statuses
