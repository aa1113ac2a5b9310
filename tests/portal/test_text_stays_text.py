import csv
import io
import re

import pytest

from workspaces.templatetags.texts import markdown, summary

MARKUP = "=1<blink x='\">"


def test_on_every_page_and_in_every_export(world):
    for person in (world.owner, world.subscriber):
        world.admin.patch(f"users/{person.user.pk}/", {"name": MARKUP})
    for path in ("workspaces/orders/", "organizations/retail/", "sources/commerce/", "clusters/local/"):
        world.admin.patch(path, {"name": MARKUP, "description": MARKUP})
    topic = world.topic(description=MARKUP, tags=[MARKUP])
    schema = {"properties": {MARKUP: {"description": MARKUP}}}
    world.owner.patch(f"topics/{topic}/fields/", {"schema": schema, "example": MARKUP})
    world.owner.upload("attachments/", MARKUP, b"x", topic=topic)
    asset = world.listed(topic)
    subscription = world.subscribe(asset, reason=MARKUP, groups=["=1<blink>"])
    request = subscription["request"]
    world.subscriber.post(f"requests/{request}/comment/", comment=MARKUP)
    pages = [world.curator.page(path) for path in ("/approvals/", f"/requests/{request}/approve/")]
    world.approve(request, world.curator, comment=MARKUP)
    world.curator.post(f"assets/{asset['id']}/deprecate/", ends_at="2099-01-01", comment=MARKUP)

    shared = "/ /marketplace/ /marketplace/{asset}/ /notifications/ /audit/ /requests/ /requests/{request}/"
    visits = {
        world.subscriber: shared + " /subscriptions/ /marketplace/?tag=<blink>&q=<blink> /grants/{grant}/",
        world.owner: "/topics/{topic}/ /topics/{topic}/edit/ /topics/{topic}/fields/ /access-review/",
        world.curator: shared + " /admin/market/asset/ /admin/market/asset/{asset}/change/"
        " /admin/market/asset/{asset}/describe/ /admin/market/subscription/{subscription}/change/"
        " /admin/approvals/request/{request}/change/ /admin/workspaces/auditentry/",
    }
    ids = {"asset": asset["id"], "subscription": subscription["id"], "grant": world.subscriber.ids("grants/")[0]}
    for person, paths in visits.items():
        pages += map(person.page, paths.format(**ids, request=request, topic=topic).split())
    assert [re.search(r"<title>.*?</title>", page, re.DOTALL)[0] for page in pages if "<blink" in page] == []
    assert sum("&lt;blink" in page for page in pages) > 20
    for path in ("audit/export/", "access-review/export/"):
        cells = [cell for row in csv.reader(io.StringIO(world.admin.get(path).decode())) for cell in row]
        assert (any("<blink" in cell for cell in cells), any(cell.startswith("=") for cell in cells)) == (True, False)


@pytest.mark.parametrize(
    "text",
    [
        "<script>x</script>",
        "[a](javascript:x)",
        "![a](https://example.com/a.png)",
        "<javascript:x>",
        "[a](data:text/html,x)",
    ],
)
def test_markdown_runs_nothing_and_loads_nothing(text):
    assert not re.search(r'<(script|img)|href="(javascript|data)', markdown(text))


def test_a_summary_is_the_first_paragraph_without_its_marks():
    assert summary("# Title\n\nAll **orders**,\nby [day](https://example.com).\n\nMore") == "All orders, by day."
