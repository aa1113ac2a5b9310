from collections.abc import Mapping
from typing import Any

import django_filters as filters
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request as Call
from rest_framework.response import Response

from approvals import notifications, services
from approvals.deciders import Deciders, deciders_of
from approvals.models import Notification, Request
from approvals.presenting import RELATED, present
from workspaces.base.api import CommentInput, ScopedViewSet, post
from workspaces.base.filters import SlugFilter
from workspaces.errors import why


class RequestSerializer(serializers.ModelSerializer[Request]):
    _deciders: dict[int, Deciders] | None = None  # looked up once for a whole list
    requester = serializers.CharField(source="requester.username")
    workspace = serializers.CharField(source="workspace.slug")
    decided_by = serializers.CharField(source="decided_by.username", allow_null=True)
    deciders = serializers.SerializerMethodField(help_text="Who can decide it, while it is pending.")

    class Meta:
        model = Request
        fields = [
            *("id", "kind", "state", "subject", "workspace", "requester", "reason", "created_at"),
            *("deciders", "decided_by", "decided_at", "comment"),
        ]

    def get_deciders(self, request: Request) -> list[str]:
        if not request.is_pending:
            return []
        if self._deciders is None:
            shown: Any = self.parent.instance if self.parent else [request]
            self._deciders = deciders_of([each for each in shown if each.is_pending])
        return sorted(self._deciders[request.pk].values())


class RequestDetailSerializer(RequestSerializer):
    details = serializers.SerializerMethodField()
    options = serializers.SerializerMethodField(help_text="What a decider may choose when approving.")

    class Meta(RequestSerializer.Meta):
        fields = [*RequestSerializer.Meta.fields, "details", "options"]

    def get_details(self, request: Request) -> dict[str, str]:
        return {str(label): str(value) for label, value in present([request])[0].facts}

    def get_options(self, request: Request) -> dict[str, Any]:
        if self.context["request"].user.username not in self.get_deciders(request):
            return {}
        fields = request.handler.options(present([request])[0].subject)
        return {
            name: {"default": field.initial, "choices": dict(getattr(field, "choices", ()))}
            for name, field in fields.items()
        }


class ApproveManyInput(CommentInput):
    ids = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=2**62), min_length=1, max_length=services.MAX_AT_ONCE
    )


class OutcomeSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    ok = serializers.BooleanField()
    status = serializers.IntegerField(help_text="What approving it alone would have answered.")
    state = serializers.CharField(required=False)
    detail = serializers.CharField(required=False)


class OutcomesSerializer(serializers.Serializer[Any]):
    results = OutcomeSerializer(many=True)


class RequestFilter(filters.FilterSet):
    box = filters.ChoiceFilter(choices=[("mine", "mine"), ("pending", "pending")], method="in_box")
    state = filters.ChoiceFilter(choices=Request.State.choices)
    kind = SlugFilter()
    workspace = SlugFilter("workspace__slug")

    def in_box(self, requests: Any, name: str, box: str) -> QuerySet[Request]:
        user = self.request.user
        return requests.awaiting(user) if box == "pending" else requests.filter(requester=user)


class RequestViewSet(ScopedViewSet):
    model = Request
    related = RELATED
    filterset_class = RequestFilter

    def get_serializer_class(self) -> Any:
        return RequestDetailSerializer if self.action == "retrieve" else RequestSerializer

    @post(CommentInput)
    def approve(self, request: Call, pk: str) -> Response:
        """It also takes the `options` that the request lists, such as a new topic's cluster and partitions."""
        options = dict(request.data) if isinstance(request.data, Mapping) else self.take()
        comment = self.take(CommentInput, {"comment": options.pop("comment", "")})
        return self.give(services.approve(actor=self.actor, request_id=int(pk), options=options, **comment))

    @post(CommentInput)
    def reject(self, request: Call, pk: str) -> Response:
        return self.give(services.reject(actor=self.actor, request_id=int(pk), **self.take(CommentInput)))

    @post(CommentInput)
    def cancel(self, request: Call, pk: str) -> Response:
        return self.give(services.cancel(actor=self.actor, request_id=int(pk), **self.take(CommentInput)))

    @extend_schema(operation_id="requests_approve_many")
    @post(ApproveManyInput, OutcomesSerializer, path="approve", detail=False)
    def approve_many(self, request: Call) -> Response:
        results = services.approve_many(actor=self.actor, **self.take(ApproveManyInput))
        return Response({"results": [_outcome(pk, result) for pk, result in results.items()]})


def _outcome(pk: int, result: Request | services.Refusal) -> dict[str, Any]:
    if isinstance(result, Request):
        return {"id": pk, "ok": True, "status": 200, "state": result.state}
    status = 404 if isinstance(result, Http404) else 403 if isinstance(result, PermissionDenied) else 409
    return {"id": pk, "ok": False, "status": status, "detail": why(result)}


class NotificationSerializer(serializers.ModelSerializer[Notification]):
    title = serializers.CharField(source="get_event_display")

    class Meta:
        model = Notification
        fields = ["id", "event", "title", "subject", "detail", "url", "created_at", "read_at"]


class NotificationFilter(filters.FilterSet):
    unread = filters.BooleanFilter("read_at", "isnull")


class NotificationViewSet(ScopedViewSet):
    model = Notification
    serializer_class = NotificationSerializer
    filterset_class = NotificationFilter

    @post()
    def read(self, request: Call, pk: str) -> Response:
        self.take()
        notifications.mark_read(actor=self.actor, notification=self.get_object())
        return self.give(self.get_object())

    @extend_schema(operation_id="notifications_read_all")
    @post(gives={204: None}, path="read", detail=False)
    def read_all(self, request: Call) -> Response:
        self.take()
        notifications.mark_read(actor=self.actor)
        return Response(status=204)
