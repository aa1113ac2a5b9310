from collections.abc import Mapping
from typing import Any

import django_filters as filters
from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import QuerySet
from django.http import Http404
from django.utils.translation import gettext as _
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request as Call
from rest_framework.response import Response

from approvals import notifications, services, talk
from approvals.deciders import Deciders, deciders_of
from approvals.models import Notification, Request
from approvals.presenting import RELATED, present
from workspaces.base.api import CommentInput, ScopedViewSet, id_list, post, unknown_fields
from workspaces.base.filters import SlugFilter
from workspaces.base.pages import FORMS_BY_URL_NAME
from workspaces.errors import why
from workspaces.models import User


class RequestSerializer(serializers.ModelSerializer[Request]):
    _deciders: dict[int, Deciders] | None = None  # looked up once for a whole list
    requester = serializers.CharField(source="requester.username")
    workspace = serializers.CharField(source="workspace.slug", allow_null=True)
    decided_by = serializers.CharField(source="decided_by.username", allow_null=True)
    deciders = serializers.SerializerMethodField(help_text="Who can decide it, while it is pending.")

    class Meta:
        model = Request
        fields = [
            *("id", "kind", "state", "subject", "workspace", "requester", "reason", "created_at"),
            *("deciders", "decided_by", "decided_at", "comment", "replaces"),
        ]

    def get_deciders(self, request: Request) -> list[str]:
        if not request.is_pending:
            return []
        if self._deciders is None:
            shown: Any = self.parent.instance if self.parent else [request]
            self._deciders = deciders_of([each for each in shown if each.is_pending])
        return sorted(self._deciders[request.pk].values())


class HappeningSerializer(serializers.Serializer[Any]):
    at = serializers.DateTimeField()
    event = serializers.CharField()
    user = serializers.CharField(allow_null=True)
    text = serializers.CharField()
    request = serializers.IntegerField()


class RequestDetailSerializer(RequestSerializer):
    effects = serializers.SerializerMethodField(help_text="For a decider: what approving changes, and whom it hits.")
    timeline = serializers.SerializerMethodField()
    details = serializers.SerializerMethodField()
    options = serializers.SerializerMethodField(help_text="What a decider may choose when approving.")

    class Meta(RequestSerializer.Meta):
        fields = [*RequestSerializer.Meta.fields, "details", "options", "effects", "timeline"]

    def get_effects(self, request: Request) -> list[str]:
        decides = self.context["request"].user.username in self.get_deciders(request)
        return present([request])[0].effects() if decides else []

    @extend_schema_field(HappeningSerializer(many=True))
    def get_timeline(self, request: Request) -> Any:
        return HappeningSerializer(talk.timeline(request), many=True).data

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
    ids = id_list()


class OutcomeSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    ok = serializers.BooleanField()
    status = serializers.IntegerField(help_text="What approving it alone would have answered.")
    state = serializers.CharField(required=False)
    detail = serializers.CharField(required=False)


class OutcomesSerializer(serializers.Serializer[Any]):
    results = OutcomeSerializer(many=True)


class RequestFilter(filters.FilterSet):
    box = filters.ChoiceFilter(choices=[(box, box) for box in ("mine", "pending", "history")], method="in_box")
    state = filters.ChoiceFilter(choices=Request.State.choices)
    kind = SlugFilter()
    workspace = SlugFilter("workspace__slug")

    def in_box(self, requests: Any, name: str, box: str) -> QuerySet[Request]:
        user = self.request.user
        if box == "mine":
            return Request.objects.filter(requester=user).select_related(*RELATED)
        queue = Request.objects.awaiting(user) if box == "pending" else Request.objects.decided_for(user)
        return queue.select_related(*RELATED)


class RequestViewSet(ScopedViewSet):
    model = Request
    related = RELATED
    filterset_class = RequestFilter

    def get_serializer_class(self) -> Any:
        return RequestDetailSerializer if self.action in ("retrieve", "comment") else RequestSerializer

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

    @post(CommentInput)
    def comment(self, request: Call, pk: str) -> Response:
        found, text = self.get_object(), self.take(CommentInput).get("comment", "")
        return self.give(talk.add_comment(actor=self.actor, request=found, comment=text), 201)

    @post(OpenApiTypes.OBJECT)
    def resubmit(self, request: Call, pk: str) -> Response:
        """Takes what is to differ from the rejected request. Gives the new one, or 204 if it needs no approval now."""
        found, changes = self.get_object(), dict(request.data) if isinstance(request.data, Mapping) else self.take()
        with talk.resubmitting(self.actor, found) as (name, target, values):
            _submit(FORMS_BY_URL_NAME[name], self.actor, target, values, changes)
        made = Request.objects.filter(replaces=found).first()
        return self.give(made, 201) if made else Response(status=204)

    @extend_schema(operation_id="requests_approve_many")
    @post(ApproveManyInput, OutcomesSerializer, path="approve", detail=False)
    def approve_many(self, request: Call) -> Response:
        results = services.approve_many(actor=self.actor, **self.take(ApproveManyInput))
        return Response({"results": [outcome_of(pk, result) for pk, result in results.items()]})


def _submit(form_class: Any, actor: User, target: Any, values: dict[str, Any], changes: dict[str, Any]) -> None:
    if not form_class.permitted(actor, target):
        raise PermissionDenied(_("Your roles don't allow this."))
    typed = {
        name: ", ".join(map(str, value)) if isinstance(value, list) else str(value)
        for name, value in (values | changes).items()
        if value is not None and value is not False
    }
    form = form_class(typed, actor=actor, target=target)
    if unknown := [name for name in changes if name not in form.fields]:
        raise unknown_fields(unknown)
    if not form.is_valid():
        raise ValidationError(form.errors.as_data())
    form.perform()


def outcome_of(pk: int, result: Any) -> dict[str, Any]:
    if not isinstance(result, Exception):
        return {"id": pk, "ok": True, "status": 200, "state": getattr(result, "state", "ended")}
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
