from django.core.files.uploadedfile import SimpleUploadedFile

from topics.models import Attachment, Topic

NEW = {"cluster": "local", "name": "orders.events", "permission": "both"}
MB = 1024 * 1024


def test_the_topic_form_and_the_listing_form_take_both(world):
    files = [SimpleUploadedFile(name, b"text") for name in ("a.txt", "说明.md")]
    assert not world.owner.submit(
        "/workspaces/orders/new-topic/", **NEW, tags="Sales，real time; sales", attachments=files
    )
    world.settle()
    asset = world.publish(Topic.objects.get().pk)
    world.approve(asset["request"], world.retail_admin)
    path = f"/admin/market/asset/{asset['id']}/list/"
    assert 'value="Sales, real time"' in world.curator.page(path)
    assert not world.curator.submit(
        path, source="commerce", tags="Sales, Gold", attachments=SimpleUploadedFile("sla.txt", b"x")
    )
    shown = world.outsider.get(f"assets/{asset['id']}/")
    assert shown["tags"] == ["Sales", "Gold"]
    assert [each["name"] for each in shown["profile"]["attachments"]] == ["a.txt", "说明.md", "sla.txt"]


def test_tags_are_at_most_five_keep_one_spelling_and_stay_in_the_organization_until_listed(world):
    topic = world.topic(tags=["PII", "Merger"])
    assert "at most 5" in world.owner.patch(f"topics/{topic}/", {"tags": list("abcdef")}, 400)["tags"][0]
    assert "tags" in world.owner.patch(f"topics/{topic}/", {"tags": ["x" * 41]}, 400)
    assert world.neighbour.post("topics/", workspace="shipping", name="shipping.a", tags=["pii"])["tags"] == ["PII"]
    assert world.subscriber.all("tags/") == []
    world.listed(topic, tags=["PII"])
    assert world.subscriber.all("tags/") == [{"name": "PII"}]
    assert '<button type="button">PII</button>' in world.subscriber.page("/workspaces/billing/new-topic/")


def test_an_attachment_is_for_those_who_see_the_topic_or_the_asset_and_never_runs(world):
    topic, page = world.topic(), b"<script>alert(1)</script>"
    made = world.developer.upload("attachments/", "<b> x.html", page, topic=topic)
    asset = world.publish(topic)
    by_topic, by_asset = f"/attachments/{made['id']}/", f"/marketplace/{asset['id']}/attachments/{made['id']}/"

    def statuses(person):
        return [person.browser.get(path).status_code for path in (by_topic, by_asset)]

    assert [statuses(each) for each in (world.neighbour, world.curator)] == [[200, 404], [404, 404]]
    world.approve(asset["request"], world.retail_admin)
    world.curator.post(f"assets/{asset['id']}/list/")
    assert statuses(world.outsider) == [404, 200]
    response = world.outsider.browser.get(by_asset)
    assert (response.content, response["Content-Type"]) == (page, "application/octet-stream")
    assert response["Content-Disposition"] == 'attachment; filename="<b> x.html"'
    assert (response["X-Content-Type-Options"], response["Content-Security-Policy"]) == ("nosniff", "sandbox")
    world.curator.delete(f"assets/{asset['id']}/attachments/{made['id']}/", 404)
    world.curator.post(f"assets/{asset['id']}/delist/")
    assert statuses(world.outsider) == [404, 404]


def test_twenty_megabytes_are_kept_whole_and_one_byte_more_is_refused_with_the_form_kept(world):
    data = bytes(range(256)) * (20 * MB // 256)
    form = NEW | {"description": "typed by me", "attachments": SimpleUploadedFile("big.bin", data + b"!")}
    page = world.owner.browser.post("/workspaces/orders/new-topic/", form)
    assert (page.status_code, "“big.bin” is larger than 20 MB" in page.text, "typed by me" in page.text) == (
        400,
        True,
        True,
    )
    assert not Topic.objects.exists()
    made = world.owner.upload("attachments/", "big.bin", data, topic=world.topic())
    assert world.owner.get(f"attachments/{made['id']}/content/") == data


def test_a_broken_upload_or_one_too_many_is_refused_with_the_cause(world):
    topic = world.topic()
    assert "empty" in world.owner.upload("attachments/", "a.txt", b"", 400, topic=topic)["file"][0]
    for client, path in ((world.owner.client, "/api/v1/attachments/"), (world.owner.browser, f"/topics/{topic}/edit/")):
        assert client.generic("POST", path, b"x", "multipart/form-data").status_code == 400
    files = [SimpleUploadedFile(f"{n}.txt", b"x") for n in range(11)]
    assert (
        "at most 10"
        in world.owner.submit(f"/topics/{topic}/edit/", description="new", attachments=files)["attachments"][0]
    )
    assert (Attachment.objects.count(), Topic.objects.get().description) == (0, "")
