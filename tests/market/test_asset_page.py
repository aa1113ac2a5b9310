import gzip
import json
from pathlib import Path

import jsonschema
import pytest

from tests.support.servers import RegistryServer
from topics.models import Cluster
from topics.query.schemas import follow_registry

ORDER = {
    "type": "object",
    "$defs": {"line": {"type": "object", "properties": {"sku": {"type": "string"}}}},
    "properties": {"id": {"type": "integer"}, "lines": {"type": "array", "items": {"$ref": "#/$defs/line"}}},
}
AVRO = {"type": "record", "name": "Order", "fields": [{"name": "id", "type": "long"}]}


def test_it_tells_a_stranger_all_that_they_need_and_no_record(world, broker):
    topic = world.topic(description="All **orders**.\n\n- one", tags=["Sales"], retention_hours=48)
    world.owner.patch(f"topics/{topic}/fields/", {"schema": ORDER})
    world.owner.upload("attachments/", "guide.pdf", b"x", topic=topic)
    asset = world.listed(topic)
    world.subscribed(asset)
    world.poll()
    broker.fill("orders.events", ['{"id": 4711}'] * 10)
    world.poll()

    shown = world.outsider.get(f"assets/{asset['id']}/")
    profile = shown["profile"]
    assert (shown["retention_hours"], shown["subscribers"], profile["my_access"]) == (48, 1, [])
    assert (profile["rate"] > 0, bool(profile["last_record_at"])) == (True, True)
    assert [each["email"] for each in profile["owners"]] == ["owner@example.com"]
    page = world.outsider.page(f"/marketplace/{asset['id']}/")
    for part in ("<strong>orders</strong>", "mailto:owner@example.com", "Sales", "guide.pdf", "lines.sku", "48 h"):
        assert part in page
    assert ("/join/" in page, "billing" in page, '"id": 4711' in page) == (True, False, False)
    mine = world.subscriber.get(f"assets/{asset['id']}/")["profile"]["my_access"]
    assert [(each["workspace"], each["permission"]) for each in mine] == [("billing", "consume")]


def test_an_asset_that_has_left_tells_nothing_of_what_the_topic_has_become(world):
    asset = world.listed()
    world.subscribed(asset)
    world.owner.post(f"assets/{asset['id']}/withdraw/")
    world.owner.patch(f"topics/{asset['topic']}/fields/", {"schema": ORDER})
    later = world.owner.upload("attachments/", "later.txt", b"x", topic=asset["topic"])
    shown = str([world.subscriber.get(f"assets/{asset['id']}/{part}") for part in ("", "asyncapi/")])
    assert "sku" not in shown + world.subscriber.page(f"/marketplace/{asset['id']}/")
    world.subscriber.get(f"assets/{asset['id']}/attachments/{later['id']}/", 404)


@pytest.fixture(scope="module")
def official():
    text = gzip.decompress((Path(__file__).parents[1] / "support" / "asyncapi-3.0.0.json.gz").read_bytes())
    return jsonschema.Draft7Validator(json.loads(text))


def test_asyncapi_is_valid_by_the_official_schema_whatever_describes_the_fields(world, official):
    asset = world.listed(tags=["Sales", "销售"])

    def document(person=world.subscriber):
        found = person.get(f"assets/{asset['id']}/asyncapi/")
        official.validate(found)
        assert json.loads(person.page(f"/marketplace/{asset['id']}/asyncapi/")) == found
        return found

    assert (set(document()["operations"]), set(document()["servers"])) == ({"send", "receive"}, {"default"})
    assert document(world.outsider)["servers"] == {}
    with RegistryServer() as registry:
        registry.add("orders.events-value", AVRO)
        world.admin.post("clusters/local/registry/", url=registry.url)
        follow_registry(Cluster.objects.get())
    assert document()["components"]["messages"]["record"]["payload"]["schema"] == AVRO

    drafts = ["http://json-schema.org/draft-04/schema#", "https://json-schema.org/draft/2020-12/schema"]
    for schema, example in [(ORDER | {"$schema": draft}, "not JSON") for draft in drafts] + [(ORDER, {"id": 1})]:
        world.owner.patch(f"topics/{asset['topic']}/fields/", {"schema": schema, "example": example})
        node = found = document()
    message = found["components"]["messages"]["record"]
    for step in message["payload"]["schema"]["properties"]["lines"]["items"]["$ref"].split("/")[1:]:
        node = node[step]
    assert (node, message["examples"]) == (ORDER["$defs"]["line"], [{"payload": {"id": 1}}])
    assert not official.is_valid(found | {"servers": {"x": {}}})
