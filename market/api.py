from typing import Any

import django_filters as filters
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from market.models import Asset, AssetSource, Subscription
from market.services import assets, sources, subscriptions
from topics.api.access import TermsInput
from topics.models import Permission, Topic
from workspaces.base.api import (
    ById,
    BySlug,
    Choice,
    CommentInput,
    ImpactSerializer,
    Input,
    NamedEdit,
    NamedInput,
    ScopedView,
    ScopedViewSet,
    description_field,
    post,
    reason_field,
)
from workspaces.base.filters import IdFilter, SlugFilter
from workspaces.base.members import MembersViewSet
from workspaces.models import Workspace
from workspaces.models.base import MAX_COMMENT
from workspaces.rights import Right


class SourceSerializer(serializers.ModelSerializer[AssetSource]):
    class Meta:
        model = AssetSource
        fields = ["slug", "name", "description", "created_at"]


class SourceViewSet(MembersViewSet):
    model = AssetSource
    serializer_class = SourceSerializer
    services = sources

    @extend_schema(request=NamedInput)
    def create(self, request: Request) -> Response:
        self.actor.rights.require_platform_admin()
        return self.give(sources.create_source(actor=self.actor, **self.take(NamedInput)), 201)

    @extend_schema(request=NamedEdit)
    def partial_update(self, request: Request, slug: str) -> Response:
        return self.give(sources.edit_source(actor=self.actor, source=self.get_object(), **self.take(NamedEdit)))


class AssetSerializer(serializers.ModelSerializer[Asset]):
    name = serializers.CharField(source="topic.name")
    workspace = serializers.CharField(source="topic.workspace.slug")
    organization = serializers.CharField(source="topic.workspace.organization.slug")
    cluster = serializers.CharField(source="topic.cluster.slug")
    source = serializers.CharField(source="source.slug")  # type: ignore[assignment]

    class Meta:
        model = Asset
        fields = [
            *("id", "name", "description", "topic", "workspace", "organization", "cluster", "source", "permission"),
            *("state", "request", "require_review", "review_subscriptions", "created_at", "listed_at"),
        ]


class PublishInput(Input):
    source = BySlug(AssetSource)  # type: ignore[assignment]
    permission = Choice(Permission.choices)
    require_review = serializers.BooleanField(required=False)
    reason = reason_field()


class PublishView(ScopedView):
    model = Topic
    serializer_class = AssetSerializer

    @extend_schema(request=PublishInput, responses={201: AssetSerializer})
    def publish(self, request: Request, pk: str) -> Response:
        return self.give(assets.publish(actor=self.actor, topic=self.get_object(), **self.take(PublishInput)), 201)


class DescriptionInput(Input):
    description = description_field(required=True)


class ListInput(Input):
    source = BySlug(AssetSource, required=False)  # type: ignore[assignment]
    review_subscriptions = serializers.BooleanField(required=False)


class AssetFilter(filters.FilterSet):
    search = filters.CharFilter(method="matching", max_length=200)
    state = filters.ChoiceFilter(choices=Asset.State.choices)
    source = SlugFilter("source__slug")
    topic = IdFilter()

    def matching(self, queryset: Any, name: str, text: str) -> Any:
        return queryset.search(text)


class AssetViewSet(ScopedViewSet):
    model = Asset
    related = ("topic__workspace__organization", "topic__cluster", "source")
    serializer_class = AssetSerializer
    filterset_class = AssetFilter

    @extend_schema(request=DescriptionInput)
    def partial_update(self, request: Request, pk: str) -> Response:
        asset = self.get_object()
        return self.give(assets.describe_asset(actor=self.actor, asset=asset, **self.take(DescriptionInput)))

    @post(ListInput, path="list")
    def put_on_market(self, request: Request, pk: str) -> Response:
        return self.give(assets.list_asset(actor=self.actor, asset=self.get_object(), **self.take(ListInput)))

    @post(CommentInput)
    def delist(self, request: Request, pk: str) -> Response:
        return self.give(assets.delist_asset(actor=self.actor, asset=self.get_object(), **self.take(CommentInput)))

    @post(CommentInput)
    def withdraw(self, request: Request, pk: str) -> Response:
        return self.give(assets.withdraw_asset(actor=self.actor, asset=self.get_object(), **self.take(CommentInput)))

    @extend_schema(responses=ImpactSerializer)
    @action(["get"], detail=True)
    def impact(self, request: Request, pk: str) -> Response:
        """What withdrawing it would end."""
        asset = self.get_object()
        self.actor.rights.require(Right.OWN, asset.topic.workspace_id)
        return Response({"impact": assets.withdrawal_impact(asset)})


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
            *("request", "grant", "sync", "sync_error", "ips", "groups", "still_allowed_by", "comment", "created_at"),
        ]


class SubscriptionInput(TermsInput):
    asset = ById(Asset)
    workspace = BySlug(Workspace)
    permission = Choice(Permission.choices)
    reason = serializers.CharField(max_length=MAX_COMMENT)


class SubscriptionFilter(filters.FilterSet):
    asset = IdFilter()
    workspace = SlugFilter("workspace__slug")
    state = filters.ChoiceFilter(choices=Subscription.State.choices)


class SubscriptionViewSet(ScopedViewSet):
    model = Subscription
    related = ("asset__topic__cluster", "workspace", "grant")
    serializer_class = SubscriptionSerializer
    filterset_class = SubscriptionFilter

    @extend_schema(request=SubscriptionInput)
    def create(self, request: Request) -> Response:
        return self.give(subscriptions.subscribe(actor=self.actor, **self.take(SubscriptionInput)), 201)

    @post(CommentInput)
    def revoke(self, request: Request, pk: str) -> Response:
        found = self.get_object()
        return self.give(subscriptions.revoke(actor=self.actor, subscription=found, **self.take(CommentInput)))

    @post(CommentInput)
    def unsubscribe(self, request: Request, pk: str) -> Response:
        found = self.get_object()
        return self.give(subscriptions.unsubscribe(actor=self.actor, subscription=found, **self.take(CommentInput)))
