from typing import NamedTuple

from django.core.serializers.json import DjangoJSONEncoder
from django.db import models

from approvals.models import Request
from topics.models.topic import Topic
from workspaces.models import Workspace


class Proposal(models.Model):
    """What a request about a topic asks for. The request's kind says how to read `terms`."""

    request = models.OneToOneField(Request, models.PROTECT, related_name="proposal")
    topic = models.ForeignKey(Topic, models.PROTECT, related_name="proposals")
    # Who would get something by it: access, or the topic itself.
    party = models.ForeignKey(Workspace, models.PROTECT, related_name="proposals")
    terms = models.JSONField(default=dict, encoder=DjangoJSONEncoder)

    def __str__(self) -> str:
        return str(self.request)


class WithRequest(NamedTuple):
    """A topic after an operation that the cluster's policy may hold for approval."""

    topic: Topic
    request: Request | None

    def get_absolute_url(self) -> str:
        return (self.request or self.topic).get_absolute_url()
