import csv
import io

import pytest
from django.db import DatabaseError, transaction

from workspaces.models import AuditEntry


@pytest.mark.race
@pytest.mark.parametrize("change", [lambda rows: rows.update(actor="x"), lambda rows: rows.delete()])
def test_the_database_refuses_to_change_an_entry(people, change):
    with pytest.raises(DatabaseError, match="append-only"), transaction.atomic():
        change(AuditEntry.objects.all())


def test_an_entry_holds_before_and_after_of_what_changed(people):
    people.owner.patch("workspaces/orders/", {"name": "Order desk", "description": ""})
    (entry,) = people.audited("workspace.edited")
    assert (entry["actor"], entry["before"], entry["after"]) == ("owner", {"name": "Orders"}, {"name": "Order desk"})


def test_an_entry_outlives_its_object(world):
    world.admin.delete("clusters/local/")
    assert [entry["object_name"] for entry in world.audited("cluster.")] == ["local", "local"]


def test_each_role_reads_its_own_part(world):
    world.subscribed(world.listed())

    def reads(person, action):
        return bool(person.all(f"audit/?action={action}"))

    parties = [world.viewer, world.subscriber, world.curator, world.retail_admin, world.finance_admin, world.auditor]
    assert all(reads(person, "subscription.activated") for person in parties)
    assert not any(reads(p, "subscription.activated") for p in (world.neighbour, world.other_curator, world.outsider))
    assert not any(reads(p, "topic.created") for p in (world.subscriber, world.curator, world.finance_admin))
    assert not any(reads(p, "cluster.registered") for p in (world.retail_admin, world.owner))


@pytest.mark.parametrize("since", ["2020-01-31", "2020/1/31 9:30", "２０２０年1月31日", "2020-01-31T09:30:00+08:00"])
def test_a_time_filter_takes_dates_as_people_write_them(people, since):
    assert people.auditor.all(f"audit/?since={since}")
    assert not people.auditor.all(f"audit/?until={since}")


def test_an_ambiguous_date_is_refused_with_the_fix(people):
    assert "year first" in people.auditor.get("audit/?since=01/02/2024", 400)["since"][0]


def test_the_export_is_scoped_and_filtered_and_runs_no_formula(world):
    asset = world.publish()
    world.retail_admin.post(f"requests/{asset['request']}/reject/", comment='=HYPERLINK("x") 不行')
    for response in (
        world.owner.client.get("/api/v1/audit/export/?action=request.rejected"),
        world.owner.browser.get("/audit/?action=request.rejected&export=csv"),
    ):
        (row,) = csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig")))
        assert row["comment"] == '\'=HYPERLINK("x") 不行'
    assert b"orders" not in world.subscriber.client.get("/api/v1/audit/export/").getvalue()


def test_the_admin_exports_only_what_the_role_sees(people):
    everything = {"action": "export", "_selected_action": list(AuditEntry.objects.values_list("pk", flat=True))}
    text = people.retail_admin.browser.post("/admin/workspaces/auditentry/", everything).getvalue().decode()
    assert "orders" in text
    assert "billing" not in text
