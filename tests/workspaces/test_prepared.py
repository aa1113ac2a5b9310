from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.db.models import Q

from tests.support.world import World
from workspaces.models import Workspace
from workspaces.prepared import prepared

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
