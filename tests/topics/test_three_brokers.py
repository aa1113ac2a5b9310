"""Progress and message query on three brokers, with all of them running and with one down."""

from tests.support.waiting import eventually


def test_all_records_come_each_time_and_with_a_broker_down_the_rest_is_shown_as_partial(people, trio):
    people.register(trio)
    topic = people.topic(partitions=10, replicas=1)
    trio.fill("orders.events", [{"value": str(number), "partition": number} for number in range(10)])
    trio.commit("orders.g", "orders.events", dict.fromkeys(range(10), 0))
    messages = f"topics/{topic}/messages/"

    def values(page):
        return sorted(int(each["value"]) for each in page["results"])

    def progress():
        people.poll()
        return people.owner.get(f"topics/{topic}/progress/")

    for order in ("oldest", "newest") * 10:
        assert values(people.owner.get(f"{messages}?order={order}")) == list(range(10))
    assert (progress()["partial"], progress()["results"][0]["lag"]) == (False, 10)

    lost = sorted(number for number, each in trio.topics()["orders.events"].partitions.items() if each.leader == 3)
    trio.stop(3, gently=True)
    (row,) = eventually(
        lambda: (found := progress())["results"][0]["incomplete"] and found["partial"] and found["results"], 60
    )
    assert ([each["partition"] for each in row["partitions"] if each["lag"] is None], row["lag"]) == (
        lost,
        10 - len(lost),
    )
    page = people.owner.get(messages)
    assert (page["partial"], page["unavailable"], sorted(values(page) + lost)) == (True, lost, list(range(10)))
    for path in (f"/topics/{topic}/progress/", f"/topics/{topic}/messages/rows/"):
        assert "This is partial" in people.owner.page(path)

    trio.start()
    rest = page["next"].partition("/api/v1/")[2]
    assert values(eventually(lambda: not (found := people.owner.get(rest))["partial"] and found, 60)) == lost
