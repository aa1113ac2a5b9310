from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from topics.api.access import GrantSerializer
from topics.api.topics import TopicSerializer
from topics.models import Topic
from topics.services.drift import drift_for
from workspaces.api import AuditEntrySerializer
from workspaces.base.api import ScopedView

_MOST = 500


class DriftSerializer(serializers.Serializer[Any]):
    waiting = TopicSerializer(many=True, help_text="For a person to accept or revert.")
    loopholes = GrantSerializer(many=True, help_text="Ended grants that an ACL outside the portal still allows.")
    history = AuditEntrySerializer(many=True, help_text="What was found and what was repaired, newest first.")


class DriftView(ScopedView):
    model = Topic
    serializer_class = DriftSerializer

    def retrieve(self, request: Request) -> Response:
        """What was changed by hand on Kafka. Each list holds at most 500."""
        waiting, loopholes, history = drift_for(self.actor)
        return self.give(
            {
                "waiting": waiting.prefetch_related("owners")[:_MOST],
                "loopholes": loopholes[:_MOST],
                "history": history[:_MOST],
            }
        )
