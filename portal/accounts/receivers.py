"""The secrets that a user has seen, and that still work."""

from datetime import datetime
from typing import Any

from django.db.models import Max
from django.dispatch import receiver
from django.utils.translation import gettext as _

from topics.models import Credential
from topics.relays.models import Relay
from workspaces.models import AuditEntry, User
from workspaces.signals import impact
from workspaces.text import stamp


def _seen(user: User, action: str) -> dict[int, datetime]:
    entries = AuditEntry.objects.filter(actor_id=user.pk, action=action).order_by()
    return dict(entries.values_list("object_id").annotate(Max("at")))


@receiver(impact, sender=User)
def name_the_secrets_seen(instance: User, **kwargs: Any) -> list[str]:
    passwords, keys = _seen(instance, "credential.shown"), _seen(instance, "relay.secret_shown")
    credentials = Credential.objects.current().filter(pk__in=passwords).select_related("cluster").defer("ledger")
    password = _("The Kafka password of %(name)s on %(place)s, last seen %(at)s. Rotate that credential.")
    key = _("The signing secret of the push %(name)s in %(place)s, last seen %(at)s. Give it a new one.")
    return [
        *(password % {"name": each, "place": each.cluster, "at": stamp(passwords[each.pk])} for each in credentials),
        *(
            key % {"name": each, "place": each.workspace, "at": stamp(keys[each.pk])}
            for each in Relay.objects.filter(pk__in=keys).select_related("workspace")
            if keys[each.pk] > each.secret_made_at
        ),
    ]
