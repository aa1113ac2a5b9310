from typing import Any

from django.http import HttpResponseBase
from django_filters import rest_framework as filters
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request as Call
from rest_framework.response import Response

from approvals.api import OutcomesSerializer, outcome_of
from market.models import Asset, Subscription
from market.services import review, subscriptions
from market.services.renewals import renew
from topics.api.access import GrantSerializer, TermsInput
from topics.models import Grant, Permission
from topics.services.diagnosis import revocation_impact
from workspaces.base.api import (
    ById,
    BySlug,
    Choice,
    CommentInput,
    ImpactSerializer,
    Input,
    Moment,
    ScopedView,
    ScopedViewSet,
    id_list,
    post,
    reads,
    reason_field,
)
from workspaces.base.filters import IdFilter, SlugFilter
from workspaces.base.paging import load
from workspaces.models import Workspace
from workspaces.models.base import MAX_COMMENT


class SubscriptionSerializer(serializers.ModelSerializer[Subscription]):
    workspace = serializers.CharField(source="workspace.slug")
    topic = serializers.IntegerField(source="asset.topic_id")
    topic_name = serializers.CharField(source="asset.topic.name")
    cluster = serializers.CharField(source="asset.topic.cluster.slug")
    sync_error = serializers.CharField(source="grant.sync_error", default="")
    still_allowed_by = serializers.ListField(source="grant.still_allowed_by", default=list)

    class Meta:
        model = Subscription
        fields = [
            *("id", "asset", "topic", "topic_name", "cluster", "workspace", "permission", "reason", "state"),
            *("request", "grant", "sync", "sync_error", "ips", "groups", "expires_at", "still_allowed_by"),
            *("comment", "created_at"),
        ]


class SubscriptionInput(TermsInput):
    asset = ById(Asset)
    workspace = BySlug(Workspace)
    permission = Choice(Permission.choices)
    reason = serializers.CharField(max_length=MAX_COMMENT)


class RenewInput(Input):
    expires_at = Moment(required=False, allow_null=True, end_of_day=True, help_text="Default: as long as is allowed.")
    reason = reason_field()


class RenewedSerializer(SubscriptionSerializer):
    renewal = serializers.IntegerField(allow_null=True, read_only=True, help_text="The request, if it needs review.")

    class Meta(SubscriptionSerializer.Meta):
        fields = [*SubscriptionSerializer.Meta.fields, "renewal"]


class SubscriptionFilter(filters.FilterSet):
    asset = IdFilter()
    workspace = SlugFilter("workspace__slug")
    state = filters.ChoiceFilter(choices=Subscription.State.choices)


class SubscriptionViewSet(ScopedViewSet):
    model = Subscription
    related = ("asset__topic__cluster", "workspace", "grant")
    serializer_class = SubscriptionSerializer
    filterset_class = SubscriptionFilter

    def paginate_queryset(self, queryset: Any) -> list[Any]:
        """The page is found first, or PostgreSQL joins the thousands that a manager sees before it takes a hundred."""
        return load(queryset, [row["pk"] for row in super().paginate_queryset(queryset.values("pk")) or ()])

    @extend_schema(request=SubscriptionInput)
    def create(self, request: Call) -> Response:
        return self.give(subscriptions.subscribe(actor=self.actor, **self.take(SubscriptionInput)), 201)

    @post(CommentInput)
    def revoke(self, request: Call, pk: str) -> Response:
        found = self.get_object()
        return self.give(subscriptions.revoke(actor=self.actor, subscription=found, **self.take(CommentInput)))

    @post(CommentInput)
    def unsubscribe(self, request: Call, pk: str) -> Response:
        found = self.get_object()
        return self.give(subscriptions.unsubscribe(actor=self.actor, subscription=found, **self.take(CommentInput)))

    @post(RenewInput, RenewedSerializer)
    def renew(self, request: Call, pk: str) -> Response:
        waiting = renew(actor=self.actor, subscription=self.get_object(), **self.take(RenewInput))
        return Response({**self.get_serializer(self.get_object()).data, "renewal": waiting and waiting.pk})

    @extend_schema(responses=ImpactSerializer)
    @action(["get"], detail=True)
    def impact(self, request: Call, pk: str) -> Response:
        """What ending it would change on Kafka, and which running consumers it would hit."""
        grant = self.get_object().grant
        return Response({"impact": revocation_impact(grant) if grant and not grant.ended_at else []})


class ReviewSerializer(GrantSerializer):
    approved_by = serializers.CharField(source="approved_by.username", allow_null=True)

    class Meta(GrantSerializer.Meta):
        fields = [*GrantSerializer.Meta.fields, "approved_by", "last_read_at"]


class ReviewQuery(Input):
    search = serializers.CharField(required=False, max_length=200)
    unused_days = serializers.IntegerField(required=False, min_value=0, max_value=3650)


class RevokeManyInput(CommentInput):
    ids = id_list()


class ReviewViewSet(ScopedView):
    model = Grant
    serializer_class = ReviewSerializer

    @reads(ReviewQuery)
    def list(self, request: Call) -> Response:
        """What others hold on the caller's topics, and on the assets of the caller's sources."""
        page = self.paginate_queryset(review.under_review(self.actor, **self.query()))
        return self.get_paginated_response(ReviewSerializer(page, many=True).data)

    @reads(ReviewQuery)
    @extend_schema(responses={(200, "text/csv"): OpenApiTypes.STR})
    @action(["get"], detail=False)
    def export(self, request: Call) -> HttpResponseBase:
        return review.export_review(review.under_review(self.actor, **self.query()))

    @post(RevokeManyInput, OutcomesSerializer, detail=False)
    def revoke(self, request: Call) -> Response:
        results = review.revoke_many(actor=self.actor, **self.take(RevokeManyInput))
        return Response({"results": [outcome_of(pk, result) for pk, result in results.items()]})
