"""What the end of a topic or of a workspace means here."""

from typing import Any

from django.dispatch import receiver
from django.utils.translation import gettext as _

from topics.models import Action, ApplicationPrefix, Grant, Topic
from topics.services import proposals
from topics.services.credentials import touch_credentials
from topics.services.grants import end_direct_grants
from topics.services.prefixes import close_prefix
from topics.services.rotation import start_retiring
from topics.services.topics import deletion_impact, start_deleting
from workspaces.errors import ConflictError
from workspaces.models import User, Workspace
from workspaces.signals import ending, impact

_DELETABLE = (Topic.State.CREATING, Topic.State.ACTIVE, Topic.State.FAILED)
_GRANTED = (ApplicationPrefix.State.APPROVED, ApplicationPrefix.State.ACTIVE)


@receiver(ending, sender=Topic)
def cancel_its_proposals(instance: Topic, actor: User | None, reason: str, **kwargs: Any) -> None:
    proposals.cancel_all(actor, reason, topic=instance)


@receiver(impact, sender=Workspace)
def name_what_it_has(instance: Workspace, **kwargs: Any) -> list[str]:
    lines = []
    for topic in instance.topics.filter(state__in=_DELETABLE).select_related("cluster").order_by("name"):
        loss = _("The topic %(name)s on %(cluster)s is deleted, with all of its records.")
        lines.append(" ".join([loss % {"name": topic, "cluster": topic.cluster}, *deletion_impact(topic)]))
    shares = instance.grants.standing().filter(kind=Grant.Kind.SHARE).values_list("topic__name", flat=True)
    lines += [_("Its access to %s ends.") % name for name in dict.fromkeys(shares)]
    for prefix in instance.prefixes.filter(state__in=_GRANTED):
        lines.append(_("Its application prefix %s ends. The topics under it stay on Kafka.") % prefix)
    return lines + [_("Its Kafka user %s stops working.") % each for each in instance.credentials.current()]


@receiver(ending, sender=Workspace)
def end_what_it_has(instance: Workspace, actor: User | None, reason: str, **kwargs: Any) -> None:
    proposals.cancel_all(actor, reason, party=instance)
    for topic in instance.topics.filter(state__in=_DELETABLE).select_related("cluster"):
        if topic.is_usable and Action.DELETE in topic.cluster.needs_approval:
            raise ConflictError(_("Deleting %s needs approval. Have it deleted or hand it over first.") % topic)
        start_deleting(actor, topic)
    end_direct_grants(actor, instance.grants.standing().exclude(kind=Grant.Kind.SUBSCRIPTION), reason)
    for prefix in instance.prefixes.filter(state__in=_GRANTED):
        close_prefix(actor, prefix, reason)
    for claim in instance.group_claims.all():
        for former_owner in Workspace.objects.filter(slug=claim.head):
            touch_credentials(claim.cluster, former_owner)
        claim.delete()
    for credential in instance.credentials.current():
        start_retiring(actor, credential)
