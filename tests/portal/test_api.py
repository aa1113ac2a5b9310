import json

import pytest
from django.core.management import call_command
from django.test import Client
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.validation import validate_schema


def test_the_schema_is_valid_and_complete(db):
    schema = Client().get("/api/v1/schema/").json()
    validate_schema(schema)
    assert not GENERATOR_STATS, "some route or field could not be described"
    assert "/api/v1/subscriptions/{id}/revoke/" in schema["paths"]


def test_the_migrations_match_the_models(db):
    call_command("makemigrations", check=True, dry_run=True, verbosity=0)


def test_a_list_is_paged_by_a_link(people):
    first = people.admin.get("users/?limit=7")
    rest = people.admin.get(first["next"].partition("/api/v1/")[2])
    assert (len(first["results"]), len(rest["results"]), rest["next"]) == (7, 5, None)


@pytest.mark.parametrize("query", ["limt=5", "limit=0", "limit=501", "limit=x", "box=theirs", "workspace=%00"])
def test_a_bad_or_unknown_parameter_is_named(people, query):
    assert query.partition("=")[0] in people.owner.get(f"requests/?{query}", 400)


@pytest.mark.parametrize(
    "body",
    ["{", "[]", '"x"', "null", "[" * 100_000, json.dumps({"name": "x" * 3_000_000}), '{"name": "\\ud800"}', b"\xff"],
    ids=lambda body: repr(body[:12]),
)
def test_a_broken_body_gets_a_400(people, body):
    assert people.admin.client.patch("/api/v1/organizations/retail/", body, "application/json").status_code == 400


def test_an_unknown_path_answers_in_json(people):
    assert "detail" in people.owner.get("topics/x/", 404)
    assert "detail" in people.owner.get(f"topics/{10**30}/", 404)


def test_an_id_that_no_database_takes_is_refused(people):
    assert "topic" in people.owner.get(f"grants/?topic={10**25}", 400)
    assert people.admin.browser.get(f"/admin/topics/grant/?cluster__id__exact={10**25}").status_code == 400
