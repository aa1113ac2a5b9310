import io

import fastavro

from tests.support.servers import RegistryServer, Server

AVRO = {
    "type": "record",
    "name": "Order",
    "fields": [{"name": "id", "type": "long"}, {"name": "city", "type": "string"}],
}


def avro(record):
    fastavro.schemaless_writer(out := io.BytesIO(), AVRO, record)
    return out.getvalue()


def test_avro_and_json_schema_records_are_decoded_for_showing_searching_and_export(world, broker):
    topic = world.topic()
    path = f"topics/{topic}/messages/"
    with RegistryServer() as registry:
        heads = registry.add("orders.events-value", AVRO), registry.add("other", {"type": "object"}, "JSON")
        world.admin.post("clusters/local/registry/", url=registry.url)
        order = avro({"id": 9007199254740993, "city": "上海"})
        broker.fill("orders.events", [heads[0] + order, heads[1] + b'{"id":2}', b"\0\0\0\0\x09?", heads[0] + b"\xff"])
        assert [(row["encoding"], row["value"]) for row in world.owner.all(path)] == [
            ("avro", '{"id":9007199254740993,"city":"上海"}'),
            ("json-schema", '{"id":2}'),
            ("utf-8", "\0\0\0\0\t?"),
            ("hex", "0000000001ff"),
        ]
        for query in ("field=id&equals=9007199254740993", "contains=40993"):
            assert [row["offset"] for row in world.owner.all(f"{path}?{query}")] == [0]
        assert b"city" in b"".join(world.owner.client.get(f"/api/v1/{path}export/").streaming_content)
        assert all(not each.body for each in registry.seen)

    assert "Schema Registry" in world.owner.get(path)["problem"]
    assert "Schema Registry" in world.owner.get(f"{path}?contains=x", 503)["detail"]


def test_a_registry_that_does_not_answer_is_refused(world):
    assert "url" in world.admin.post("clusters/local/registry/", 400, url=Server().url)
    assert "url" in world.admin.post("clusters/local/registry/", 400, url="file:///etc/passwd")
