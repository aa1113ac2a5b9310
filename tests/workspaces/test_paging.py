import pytest
from django.core.paginator import Paginator
from django.db.models.functions import Length

from workspaces.base import paging
from workspaces.models import Workspace

pytestmark = pytest.mark.own_sql


@pytest.mark.parametrize("most_ids", [2, 3, 100])
def test_it_gives_the_pages_that_django_gives(people, monkeypatch, most_ids):
    monkeypatch.setattr(paging, "_MOST_IDS", most_ids)
    rows = Workspace.objects.order_by("-slug")
    repeating = rows.filter(organization__workspaces__isnull=False)
    for found in (rows, rows.none(), repeating, repeating.distinct(), rows.values_list("slug"), list(rows)):
        ours, theirs = paging.ByIds(found, 2), Paginator(found, 2)
        assert (ours.count, list(map(list, ours))) == (theirs.count, list(map(list, theirs)))
    assert [each.size for each in paging.ByIds(rows.annotate(size=Length("slug")), 2).page(1)] == [8, 6]


def test_a_page_keeps_what_its_query_selects_along(people, django_assert_num_queries):
    selected = Workspace.objects.select_related("organization").defer("description").order_by("slug")
    for found in (selected, people.retail.workspaces.order_by("slug")):
        with django_assert_num_queries(2):
            assert [each.organization.slug for each in paging.ByIds(found, 5).page(1)][-1] == "retail"
    with django_assert_num_queries(4):
        page = paging.ByIds(selected.prefetch_related("organization__workspaces").filter(slug="orders"), 5).page(1)
        assert (len(page[0].organization.workspaces.all()), page[0].description) == (2, "")
