from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.db.models import Q
from django.db.models.signals import post_save

from tests.support.world import World
from workspaces import saving
from workspaces.models import AuditEntry, Workspace
from workspaces.prepared import prepared, prepared_update
from workspaces.writes import entry

pytestmark = pytest.mark.own_sql


def workspaces(ids, slugs, organization_id):
    wanted = Q(pk__in=ids) | Q(slug__in=slugs)
    return Workspace.objects.filter(wanted, organization=organization_id).select_related("organization").order_by("pk")


def test_it_gives_what_the_plain_query_gives_and_is_built_once_for_a_shape(people, django_assert_num_queries):
    built = []
    quick = prepared(lambda *blanks: built.append(blanks) or workspaces(*blanks))
    orders, shipping, billing, retail = people.orders.pk, people.shipping.pk, people.billing.pk, people.retail.pk
    for arguments, slugs in [
        (([orders], ["none"], retail), ["orders"]),
        (([billing], ["shipping"], retail), ["shipping"]),
        (({orders}, ("billing",), people.finance.pk), ["billing"]),
        (([shipping, shipping, orders], [], retail), ["orders", "shipping"]),
        (([], [], retail), []),
    ]:
        with django_assert_num_queries(int(bool(slugs))):
            found = [(each.slug, each.organization.slug) for each in quick(*arguments)]
        assert found == list(workspaces(*arguments).values_list("slug", "organization__slug"))
        assert [slug for slug, _organization in found] == slugs
    assert len(built) == 3


def test_each_thread_uses_its_own_connection_and_sees_changes(committed):
    orders, names = World().orders, prepared(lambda pk: Workspace.objects.filter(pk=pk).values_list("name", flat=True))
    assert names(orders.pk) == [orders.name]
    Workspace.objects.filter(pk=orders.pk).update(name="Renamed")
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(names, orders.pk).result() == ["Renamed"]
        pool.submit(lambda: connection.close()).result()


def test_constants_stay_text(people):
    name = "100% 'sure' %s \\"
    Workspace.objects.filter(slug="orders").update(name=name)
    named = prepared(lambda pk: Workspace.objects.filter(name=name, name__contains="%", organization=pk))
    assert (named(people.retail.pk), named(people.finance.pk)) == ([people.orders], [])


def test_an_update_changes_the_rows_that_its_query_finds(people):
    rename = prepared_update(lambda ids: Workspace.objects.filter(pk__in=ids, deleted_at=None).exclude(slug="billing"))
    rename([], name="None")
    rename([people.orders.pk, people.billing.pk], name="2100000000", description="%s")
    rename([people.shipping.pk, people.billing.pk], description="First", name="Second")
    assert list(Workspace.objects.order_by("slug").values_list("name", "description")) == [
        ("Billing", ""),
        ("2100000000", "%s"),
        ("Second", "First"),
    ]


def test_rows_are_stored_as_django_stores_them(people):
    after = {"text": "%s ' 订单", "at": people.orders.created_at, "none": None}
    rows = [entry(None, "tried", people.orders, {}, after, "\\N\t\\.\n") for _ in range(4)]
    for row in rows:
        row.at = people.orders.created_at
    rows[0].save()
    saving.insert_all(rows[1:3])
    saving.insert(rows[3])
    stored = list(AuditEntry.objects.filter(action="tried").order_by("pk").values())
    assert [each.pop("id") for each in stored][-1] == rows[3].pk
    assert stored == [stored[0]] * 4


def test_saving_writes_only_the_named_fields_and_tells_the_receivers(people):
    orders, told = people.orders, []

    def listen(instance, **_):
        told.append(instance)

    post_save.connect(listen, Workspace)
    orders.name, orders.organization = "Not saved", people.finance
    saving.save(orders, ["organization"])
    post_save.disconnect(listen, Workspace)
    orders.refresh_from_db()
    assert (orders.name, orders.organization, told) == ("Orders", people.finance, [orders])
