import io
import json
from urllib.parse import parse_qs

import pytest
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from tests.support.servers import Server
from topics.adoption.services import run_adoptions
from topics.query.thrift import decode_event
from topics.relays.agent.definitions import parse_definitions
from workspaces.base.uploads import Upload

VECTORS = {
    "612e7363616c612e45760016541805e5bca02061170000000000002840150411192502011b01580e017800": {
        "id": 42,
        "name": "张 a",
        "price": 12.0,
        "st": "PAID",
        "ok": True,
        "xs": [1, -1],
        "m": {"7": "x"},
    },
    "612e7363616c612e4576001682808080808080202700000000d0126341151200": {
        "id": "9007199254740993",
        "price": 1.0e7,
        "st": "",
    },
}
EVENTS = list(map(bytes.fromhex, VECTORS))
THRIFT = {
    "events.thrift": """namespace java a
include "common/kinds.thrift" // the states
/** An event. */
struct Ev { 1: i64 id, 2: optional string name, 3: double price, 4: kinds.St st, 5: bool ok, 6: list<i32> xs, 7: map<i32,string> m }""",
    "kinds.thrift": "namespace java a\r\nenum St { NEW = 1, PAID = 2 }",
}
_TYPES = {
    "id": "<kind>LONG</kind>",
    "name": "<kind>STRING</kind>",
    "price": "<kind>DOUBLE</kind>",
    "st": "<kind>ENUM</kind><ref>a.St</ref>",
    "ok": "<kind>BOOLEAN</kind>",
    "xs": "<kind>LIST</kind><valueType><kind>INTEGER</kind></valueType>",
    "m": "<kind>MAP</kind><keyType><kind>INTEGER</kind></keyType><valueType><kind>STRING</kind></valueType>",
}
_FIELDS = "".join(
    f'<field tag="{n}" name="{name}"><dataType>{kind}</dataType></field>'
    for n, (name, kind) in enumerate(_TYPES.items(), 1)
)
METADATA = f"""\ufeff<?xml version="1.0" encoding="UTF-8"?><service><structs><struct namespace="a" name="Ev"><fields>{_FIELDS}
</fields></struct></structs><enums><tenum namespace="a" name="St"><items><item><label>PAID</label><value>2</value></item>
</items></tenum></enums></service>"""


def uploads(files):
    return [Upload(name, text.encode()) for name, text in files.items()]


def consumers(url, topic="orders.events", group="legacy-agent"):
    entries = "".join(
        f"<consumer><event-type>x</event-type><event>{event}</event><destination-url> {url}/{path} </destination-url></consumer>"
        for event, path in (("b.Ev", "first"), ("b.Other", "never"), ("c.Ev", "second"))
    )
    return f"""<consumer-groups><consumer-group id="main"><group-id>{group}</group-id><topic>{topic}</topic>
<kafka-host>dapeng.kafka.host</kafka-host><service>a.S</service><version>1.0.0</version><thread-count>2</thread-count>
<http-type>2</http-type><consumers>{entries}</consumers></consumer-group></consumer-groups>"""


@pytest.mark.parametrize("files", [THRIFT, {"service.xml": METADATA}], ids=["thrift", "metadata"])
def test_the_agents_own_vectors_decode_alike(files):
    structs = parse_definitions(uploads(files))
    assert [json.loads(decode_event(structs, event)[1]) for event in EVENTS] == list(VECTORS.values())


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (THRIFT | {"kinds.thrift": "enum St { A }\n\nstruct {"}, "kinds.thrift, line 3"),
        ({"a.thrift": "struct A {\n 1: Missing m }"}, "a.thrift, line 2"),
        ({"a.thrift": "struct A { 1: i32 a"}, "a.thrift"),
        ({"a.xml": "<service><structs>"}, "a.xml: no element found: line 1"),
        ({"a.xml": '<!DOCTYPE service [<!ENTITY a "b">]><service>&a;</service>'}, "entities"),
        ({"a.xml": METADATA.replace("a.St", "a.Gone")}, "Ev.st has the unknown type Gone"),
    ],
)
def test_broken_definitions_are_refused_with_the_place(files, words):
    with pytest.raises(ValidationError, match=words):
        parse_definitions(uploads(files))


@pytest.mark.parametrize("before", ["", "struct B {} "])
def test_a_thrift_file_includes_nothing_from_the_server(tmp_path, before):
    (tmp_path / "local.thrift").write_text("struct Local {}")
    with pytest.raises(ValidationError):
        parse_definitions(
            uploads({"a.thrift": f'{before}include "{tmp_path}/local.thrift"\nstruct A {{ 1: local.Local a }}'})
        )


def test_an_agents_consumers_move_over_and_go_on_from_its_offsets(relaying, broker):
    topic = relaying.topic()
    broker.fill("orders.events", [EVENTS[1], EVENTS[0], b"a.Unwanted\0\0", b"plain", EVENTS[1], b"b.Other\0\0"])
    broker.commit("legacy-agent", "orders.events", {0: 1})
    with Server(lambda seen: 202 if len(server.seen) == 1 else 200) as server:
        browser, cluster = relaying.developer.browser, {"cluster": "local"}
        files = {"file": {"rest-consumer.xml": consumers(server.url)}, "definitions": THRIFT}
        files = {field: [SimpleUploadedFile(*each) for each in uploads(found)] for field, found in files.items()}
        form = browser.post("/workspaces/orders/import-agent/", files | cluster).context["form"]
        assert ["“legacy-agent”" in form.to_confirm[1], "b.Other" in form.to_confirm[2]] == [True, True]
        assert relaying.owner.all("pushes/") == []
        confirmed = {"carried": form["carried"].value(), "confirmed": form.seal}
        assert browser.post("/workspaces/orders/import-agent/", confirmed | cluster).status_code == 302
        path = f"pushes/{relaying.owner.ids('pushes/')[0]}/"
        assert "adopt" in relaying.owner.post(f"{path}start/", 409)["detail"]
        adoption = relaying.admin.post("adoptions/", cluster="local", groups={"legacy-agent": "orders"})
        relaying.admin.post(f"adoptions/{adoption['id']}/adopt/")
        run_adoptions()
        relaying.settle()
        relaying.owner.post(f"{path}start/")
        relaying.until(path, delivered=4, unmatched=2, dead_letters=1)
    assert [each.path for each in server.seen] == ["/first", "/first", "/second", "/first", "/second"]
    posted = [parse_qs(each.body.decode()) for each in server.seen[2:4]]
    assert [(each["event"], json.loads(each["body"][0])) for each in posted] == [
        (["a.scala.Ev"], v) for v in VECTORS.values()
    ]
    assert server.seen[0].headers["content-type"].startswith("application/x-www-form-urlencoded")
    shown = relaying.owner.get(f"topics/{topic}/messages/0/1/")
    assert (shown["encoding"], json.loads(shown["value"])["st"]) == ("thrift", "PAID")


def test_the_command_and_the_api_preview_and_import_all_or_nothing(world, tmp_path):
    def run(text, *options):
        (tmp_path / "rest-consumer.xml").write_text(text)
        call_command(
            "import_agent",
            tmp_path / "rest-consumer.xml",
            "--user=owner",
            "--workspace=orders",
            *options,
            stdout=(out := io.StringIO()),
        )
        return out.getvalue()

    for name in "ab":
        world.topic(f"orders.{name}")
    url = "http://hooks.example.com"
    with pytest.raises(CommandError, match=r"consumer-group 1 \(main\): The cluster has no topic orders.gone"):
        run(consumers(url, "orders.a, orders.gone"))
    with pytest.raises(CommandError, match="consumer 1: Give a whole URL"):
        run(consumers("hooks", "orders.a"))
    good = consumers(url, "orders.a, orders.b")
    assert "hooks.example.com are not allowed" in run(good, "--preview")
    seen = world.owner.upload("workspaces/orders/import-agent/", "a.xml", good.encode(), 200, preview=True)
    assert (seen["groups_to_adopt"], seen["hosts_to_allow"], len(seen["pushes"])) == (
        ["legacy-agent"],
        ["hooks.example.com"],
        2,
    )
    assert world.owner.all("pushes/") == []
    run(good)
    with pytest.raises(CommandError, match="imported already"):
        run(good)
    assert [(each["group"], each["state"]) for each in world.owner.all("pushes/")] == [("legacy-agent", "stopped")] * 2
