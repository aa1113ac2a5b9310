"""Opening and cancelling the requests that are about a topic."""

from collections.abc import Mapping
from typing import Any

from approvals import services as requests
from approvals.models import Request
from topics.models import Proposal, Topic
from workspaces.models import User, Workspace


def propose(
    actor: User,
    kind: str,
    topic: Topic,
    terms: Mapping[str, Any],
    reason: str,
    *,
    party: Workspace | None = None,
    asker: Workspace | None = None,
) -> Request:
    """For a service that has authorized the actor. Both workspaces are the topic's own unless given."""
    gains = party or topic.workspace
    subject = topic.name if party is None else f"{party} → {topic}" if asker else f"{topic} → {party}"
    return requests.open_request(
        actor=actor,
        kind=kind,
        key=f"{topic.pk}:{asker.pk}" if asker else str(topic.pk),
        subject=subject,
        workspace=asker or topic.workspace,
        reason=reason,
        attach=lambda request: Proposal.objects.create(request=request, topic=topic, party=gains, terms=dict(terms)),
    )


def cancel_all(actor: User | None, reason: str, **which: Any) -> None:
    waiting = Proposal.objects.filter(request__state=Request.State.PENDING, **which).select_related("request")
    for proposal in waiting:
        requests.drop(actor, proposal.request, reason)
