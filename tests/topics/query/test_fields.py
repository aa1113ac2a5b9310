import json

import pytest
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import SimpleUploadedFile
from hypothesis import given
from hypothesis import strategies as st

from tests.support.servers import RegistryServer, Server
from topics.models import Cluster
from topics.query import fields
from topics.query.schemas import follow_registry, parse_schema


def schema_of(**types):
    return {"type": "object", "properties": {name: {"type": kind} for name, kind in types.items()}}


def paths(world, topic):
    return {each["path"]: each["type"] for each in world.owner.get(f"topics/{topic}/fields/")["results"]}


def test_subscribers_are_told_which_fields_change_and_nothing_if_none_does(world):
    asset = world.listed()
    world.subscribed(asset)
    path = f"topics/{asset['topic']}/fields/"
    world.owner.patch(path, {"schema": schema_of(id="integer", total="number", note="string")})
    for _ in range(2):
        world.owner.patch(path, {"schema": schema_of(id="string", total="number", vat="number")})
    assert world.subscriber.told("fields_changed") == ["Added: vat. Removed: note. Changed: id."]
    assert "vat" in world.subscriber.page(world.subscriber.all("notifications/")[0]["url"])


def test_the_registry_is_followed_until_an_owner_gives_a_schema(world):
    topic = world.topic()
    world.share(topic)
    record = {"type": "record", "name": "Order", "fields": [{"name": "id", "type": "long"}]}
    with RegistryServer() as registry:
        world.admin.post("clusters/local/registry/", url=registry.url)

        def register(schema, kind="AVRO"):
            registry.add("orders.events-value", schema, kind)
            follow_registry(Cluster.objects.get())
            return paths(world, topic)

        assert register(record) == {"id": "long"}
        record["fields"].append({"name": "next", "type": ["null", "Order"], "default": None})
        assert register(record) == {"id": "long", "next": "null | record", "next.id": "long"}
        assert world.neighbour.told("fields_changed") == ["Added: next, next.id."]
        world.owner.patch(f"topics/{topic}/fields/", {"schema": schema_of(own="string")})
        assert register(schema_of(id="integer"), "JSON") == {"own": "string"}
        world.owner.patch(f"topics/{topic}/fields/", {"schema": ""})
        assert paths(world, topic) == {"id": "integer"}


def test_an_inferred_draft_holds_no_value_and_an_example_shows_only_once_it_is_saved(world, broker):
    asset = world.listed()
    topic, edit = asset["topic"], f"/topics/{asset['topic']}/edit-fields/"
    world.owner.post(f"topics/{topic}/fields/infer/", 409)
    broker.fill("orders.events", ['{"who": {"name": "Zelda"}, "n": 1}', b"\xff", '{"who": {"name": "Link"}}'])
    draft = world.owner.browser.get(f"{edit}?infer=1&partition=0&offset=0").context["form"].initial
    assert ("Zelda" in draft["schema"], json.loads(draft["schema"])["required"]) == (False, ["who"])
    assert (paths(world, topic), bool(world.audited("topic.inferred"))) == ({}, True)
    assert "Zelda" not in world.outsider.page(f"/marketplace/{asset['id']}/")
    assert not world.owner.submit(edit, **draft)
    assert paths(world, topic) == {"who": "object", "who.name": "string", "n": "integer"}
    assert "Zelda" in world.outsider.page(f"/marketplace/{asset['id']}/")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_schema_is_uploaded_as_editors_save_it(world, encoding):
    topic, text = (
        world.topic(),
        json.dumps(schema_of(金额="number"), ensure_ascii=False, indent=1).replace("\n", "\r\n"),
    )
    assert not world.owner.submit(
        f"/topics/{topic}/edit-fields/", file=SimpleUploadedFile("s.json", text.encode(encoding))
    )
    assert paths(world, topic) == {"金额": "number"}


def test_a_broken_schema_is_refused_with_the_cause_and_the_form_keeps_what_was_typed(world):
    topic = world.topic()
    for data, cause in {
        b'{\n"type": }': "Line 2, column 9",
        b'{"type": "objekt"}': "At $.type",
        b'{"id": 5, "name": "x"}': "Is it a record?",
        b"[1]": "is an object",
        b"[" * 100_000: "nested too deeply",
        b'{"title": "\xff"}': "UTF-8",
        b'{"properties": {"a\\u0000": {}}}': "cannot be stored",
        b'{"properties": {"\\ud800": {}}}': "cannot be stored",
        b'{"type": "number", "maximum": 1e999}': "cannot be stored",
        b" " * 1_100_000: "larger than 1 MB",
        b"": "is empty",
    }.items():
        form = {"file": SimpleUploadedFile("s.json", data), "example": "typed by me"}
        page = world.owner.browser.post(f"/topics/{topic}/edit-fields/", form)
        assert (cause, page.status_code, cause in page.text, "typed by me" in page.text) == (cause, 400, True, True)
    assert paths(world, topic) == {}


def test_a_schema_never_makes_the_portal_fetch_anything(world):
    asset = world.listed()
    path = f"topics/{asset['topic']}/fields/"
    with Server() as other:
        refusal = world.owner.patch(path, {"schema": {"properties": {"a": {"$ref": other.url}}}}, 400)
        assert "fetches nothing" in refusal["schema"][0]
        named = {
            "$schema": other.url,
            "$id": other.url,
            "properties": {"a": {"$ref": "#"}, "b": {"$dynamicRef": other.url}},
        }
        world.owner.patch(path, {"schema": named, "example": {"a": 1}})
        world.outsider.get(f"assets/{asset['id']}/asyncapi/")
        assert other.seen == []


_KEYS = st.sampled_from(["type", "properties", "items", "$ref", "anyOf", "allOf", "required", "a", "$schema"])
_LEAVES = st.sampled_from(["object", "array", "#", "#/a", "#/properties", "#/anyOf/0", True, None, 1])
_JSON = st.recursive(_LEAVES, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(_KEYS, inner, max_size=4))


@given(st.dictionaries(_KEYS, _JSON))
def test_any_json_gives_fields_or_a_field_error(schema):
    try:
        found = parse_schema(json.dumps(schema))
    except ValidationError as error:
        assert list(error.message_dict) == ["schema"]
    else:
        assert not any(fields.differences(found, found).values())
