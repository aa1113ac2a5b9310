"""Grants that run out."""

from datetime import timedelta
from itertools import batched

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from approvals.notifications import Event, notify, team_of
from topics.models import Grant
from topics.services.grants import end_direct_grants
from workspaces.signals import ending
from workspaces.text import stamp
from workspaces.writes import exclusive

NOTICE = timedelta(days=7)


def expire_due() -> None:
    now = timezone.now()
    near = Grant.objects.standing().filter(Q(expires_at__lte=now) | Q(expires_at__lte=now + NOTICE, reminded=False))
    # A short grant's reminder comes when half of it is over.
    due = [
        pk for pk, start, end in near.values_list("pk", "created_at", "expires_at") if end and end - now <= now - start
    ]
    for batch in batched(due, 100, strict=False):
        with exclusive():
            for grant in near.filter(pk__in=batch).select_related("workspace", "topic__workspace"):
                (_expire if grant.expires_at and grant.expires_at <= now else _remind)(grant)


def _expire(grant: Grant) -> None:
    reason = _("It has expired.")
    if grant.kind == Grant.Kind.SUBSCRIPTION:
        ending.send(Grant, instance=grant, actor=None, reason=reason)
    else:
        end_direct_grants(None, [grant], reason)


def _remind(grant: Grant) -> None:
    Grant.objects.filter(pk=grant.pk).update(reminded=True)
    detail = _("It expires at %s. Renew it before then, and clients notice nothing.") % stamp(grant.expires_at)
    notify(team_of(grant.workspace), Event.EXPIRING, grant, grant.get_absolute_url(), detail)
