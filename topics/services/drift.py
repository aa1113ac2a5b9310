"""What was changed by hand on Kafka, as far as a user's roles reach."""

from typing import NamedTuple

from django.db.models import Q, QuerySet

from topics.models import Grant, Topic
from workspaces.models import AuditEntry, User
from workspaces.rights import Right

REPAIRS = ("credential.repaired", "credential.acls_repaired", "credential.quota_repaired", "stop.repaired")
SIGHTINGS = (
    "topic.drift_found",
    "topic.layout_found",
    "topic.drift_accepted",
    "topic.loss_accepted",
    "topic.recreated",
)


class Drift(NamedTuple):
    waiting: QuerySet[Topic]  # for a person to accept or revert
    loopholes: QuerySet[Grant]
    history: QuerySet[AuditEntry]


def drift_for(user: User) -> Drift:
    topics = Topic.objects.for_user(user).filter(Q(missing=True) | ~Q(drift={}), state=Topic.State.ACTIVE)
    if not user.rights.sees_all:
        topics = topics.filter(Q(workspace__in=user.rights.ids(Right.VIEW)) | topics.administered_by(user))
    grants = Grant.objects.for_user(user).filter(ended_at__isnull=False).exclude(still_allowed_by=[])
    return Drift(
        topics.select_related("workspace", "cluster").order_by("name"),
        grants.select_related("workspace", "topic").order_by("-pk"),
        AuditEntry.objects.for_user(user).filter(action__in=(*REPAIRS, *SIGHTINGS)),
    )
