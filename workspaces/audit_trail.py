"""Filtering and exporting the audit trail, for the page, the admin and the API alike."""

import django_filters as filters
from django.db.models import Q, QuerySet
from django.http import StreamingHttpResponse
from django.utils.translation import gettext_lazy as _

from workspaces.base.fields import MomentField
from workspaces.base.filters import IdFilter, SlugFilter
from workspaces.models import AuditEntry
from workspaces.spreadsheets import csv_response
from workspaces.text import folded

COLUMNS = (
    *("id", "at", "actor", "action", "object_type", "object_id", "object_name"),
    *("workspace", "party", "before", "after", "comment"),
)


class MomentFilter(filters.Filter):
    field_class = MomentField


class AuditFilter(filters.FilterSet):
    search = filters.CharFilter("object_name", "icontains", label=_("Object"))
    actor = SlugFilter(label=_("Actor"))
    action = SlugFilter(lookup_expr="startswith", label=_("Action"))
    workspace = filters.CharFilter(method="either_side", label=_("Workspace"))
    since = MomentFilter("at", "gte", label=_("Since"))
    until = MomentFilter("at", "lt", label=_("Before"))
    object_type = SlugFilter()
    object_id = IdFilter()

    def either_side(self, entries: QuerySet[AuditEntry], name: str, slug: str) -> QuerySet[AuditEntry]:
        return entries.filter(Q(workspace=folded(slug)) | Q(party=folded(slug)))


def export(entries: QuerySet[AuditEntry]) -> StreamingHttpResponse:
    return csv_response("audit-trail.csv", COLUMNS, entries.values_list(*COLUMNS).iterator())
