import pytest
from hypothesis import given
from hypothesis import strategies as st

from market import words

ASSETS = {
    "orders.payments": ("Money taken at the till.", ["Finance"], []),
    "orders.refunds": ("Each refunded payment, with its reason.", ["Finance", "PII"], ["customerId"]),
    "orders.parcels": ("包裹从仓库到门口的每一次扫描记录", ["物流"], ["tracking_number"]),
    "orders.deliveries": ("Delivery slots.", ["Payments"], []),
}


@pytest.fixture
def shelf(world):
    made = {}
    for name, (description, tags, fields) in ASSETS.items():
        topic = world.topic(name, description=description, tags=tags)
        world.owner.patch(
            f"topics/{topic}/fields/", {"schema": {"type": "object", "properties": dict.fromkeys(fields, True)}}
        )
        made[name.removeprefix("orders.")] = world.listed(topic, "both" if "parcels" in name else "consume")
    return made


def found(world, query):
    """The same on the page as through the API."""
    names = [each["name"] for each in world.outsider.all(f"assets/?{query}")]
    page = world.outsider.browser.get(f"/marketplace/?{query.replace('search=', 'q=')}")
    assert list(map(str, page.context["assets"])) == names
    return [name.removeprefix("orders.") for name in names]


@pytest.mark.own_sql
def test_words_are_found_in_names_tags_fields_and_descriptions_in_that_order(world, shelf):
    expected = {
        "payment": ["payments", "deliveries", "refunds"],
        "PAYMENTS refund": ["refunds"],
        "delivery": ["deliveries"],
        "the reasons for refunding": ["refunds"],
        "customer_id": ["refunds"],
        "trackingNumber": ["parcels"],
        "ｐｉｉ": ["refunds"],
        "orders.parcels": ["parcels"],
        "仓库": ["parcels"],
        "包裹扫描": ["parcels"],
        "物流　tracking": ["parcels"],
        "裹": ["parcels"],
        "发票": [],
        "ayment": [],
        "%25": [],
    }
    assert {query: found(world, f"search={query}") for query in expected} == expected


@pytest.mark.own_sql
def test_filters_narrow_and_their_counts_follow_the_search(world, shelf):
    assert world.outsider.get("assets/facets/") == {
        "source": {"commerce": 4},
        "organization": {"retail": 4},
        "cluster": {"local": 4},
        "tag": {"finance": 2, "pii": 1, "物流": 1, "payments": 1},
        "permission": {"consume": 4, "produce": 1},
    }
    assert world.outsider.get("assets/facets/?search=refund")["tag"] == {"finance": 1, "pii": 1}
    assert found(world, "tag=FINANCE&source=commerce&cluster=local&organization=retail") == ["refunds", "payments"]
    assert found(world, "permission=produce") == ["parcels"]
    assert found(world, "tag=fin") == found(world, "organization=finance") == []
    facets = dict(world.outsider.browser.get("/marketplace/?tag=finance").context["facets"])
    assert [(each.label, each.assets, on) for each, on, _ in facets["Tag"]] == [("Finance", 2, True), ("PII", 1, False)]


def test_sorting_by_newest_and_by_most_subscribed(world, shelf):
    subscription = world.subscribed(shelf["refunds"])
    assert found(world, "sort=newest") == ["deliveries", "parcels", "refunds", "payments"]
    assert found(world, "sort=popular")[0] == found(world, "search=payment&sort=popular")[0] == "refunds"
    world.curator.post(f"subscriptions/{subscription['id']}/revoke/")
    assert found(world, "sort=popular")[0] == "deliveries"


def test_the_index_follows_each_change_and_hides_what_is_not_listed(world):
    asset = world.listed(tags=["Secret"])
    world.curator.patch(f"assets/{asset['id']}/", {"description": "zebra"})
    world.owner.patch(f"topics/{asset['topic']}/fields/", {"schema": {"properties": {"giraffe": {}}}})
    assert found(world, "search=zebra giraffe") == ["events"]
    world.curator.post(f"assets/{asset['id']}/delist/")
    assert found(world, "search=zebra") == []
    assert not any(world.outsider.get("assets/facets/").values())
    assert world.owner.ids("assets/?search=zebra") == [asset["id"]]


def test_the_longest_query_is_answered(world):
    world.listed()
    query = " ".join("".join(chr(0x4E00 + 20 * word + n) for n in range(15)) for word in range(12))
    assert found(world, f"search={query}") == []


@given(st.text(max_size=60))
def test_a_text_finds_itself(text):
    index = words.indexed(text)
    assert all(needle in index for term in words.terms(text) for needle in term.needles)


@pytest.mark.own_sql
def test_a_ranked_list_is_paged_and_takes_the_plain_filters_too(world, shelf):
    first = world.outsider.get("assets/?search=payment&state=listed&limit=2")
    rest = world.outsider.get(first["next"].partition("/api/v1/")[2])
    assert [each["id"] for each in first["results"] + rest["results"]] == world.outsider.ids("assets/?search=payment")
    assert (len(rest["results"]), rest["next"]) == (1, None)
    assert world.outsider.ids(f"assets/?topic={shelf['parcels']['topic']}") == [shelf["parcels"]["id"]]


@pytest.mark.own_sql
def test_a_search_that_finds_nothing_has_no_facets(world, shelf):
    for text in ("zzzz", "!!!"):
        assert not any(world.curator.get(f"assets/facets/?search={text}").values())


@pytest.mark.own_sql
def test_subscribers_are_counted_also_when_they_are_approved_at_once(world):
    first, second = (world.listed(world.topic(f"orders.{name}")) for name in "ab")
    world.curator.post("requests/approve/", ids=[world.subscribe(asset)["request"] for asset in (first, second)])
    assert [world.owner.get(f"assets/{asset['id']}/")["subscribers"] for asset in (first, second)] == [1, 1]
