from typing import Any

from django.db.models import Exists, F, OuterRef, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django_filters import rest_framework as filters
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request as Call
from rest_framework.response import Response

from market import search
from market.asyncapi import asyncapi_of
from market.models import ASSET_RELATED, Asset, AssetSource, Listing
from market.presenting import profile_of
from market.services import assets, deprecation
from market.sql import Joined
from topics.api.access import GrantSerializer
from topics.api.extras import BINARY, AttachmentSerializer
from topics.models import Permission, Topic
from topics.query.api import SchemaSerializer
from workspaces.base.api import (
    ById,
    BySlug,
    Choice,
    CommentInput,
    FileInput,
    ImpactSerializer,
    Input,
    Moment,
    ScopedView,
    ScopedViewSet,
    description_field,
    post,
    reads,
    reason_field,
    texts,
)
from workspaces.base.filters import IdFilter
from workspaces.base.protocol import Ranked
from workspaces.base.uploads import download
from workspaces.ids import ID_PATTERN
from workspaces.models import User
from workspaces.rights import Right


class AssetSerializer(serializers.ModelSerializer[Asset]):
    name = serializers.CharField(source="topic.name")
    workspace = serializers.CharField(source="topic.workspace.slug")
    organization = serializers.CharField(source="topic.workspace.organization.slug")
    cluster = serializers.CharField(source="topic.cluster.slug")
    source = serializers.CharField(source="source.slug")  # type: ignore[assignment]
    subscribers = serializers.IntegerField(source="listing.subscribers")

    class Meta:
        model = Asset
        fields = [
            *("id", "name", "description", "tags", "topic", "workspace", "organization", "cluster", "source"),
            *("permission", "state", "request", "require_review", "review_subscriptions", "subscribers"),
            *("ends_at", "successor", "end_notice", "created_at", "listed_at"),
        ]


class _RowSerializer(AssetSerializer):
    """The same for a long list, from one flat row each, where the objects around an asset would cost the most."""

    columns = {
        f"its_{name}": F(str(field.source).replace(".", "__"))
        for name, field in AssetSerializer._declared_fields.items()
    }

    def get_fields(self) -> dict[str, Any]:
        fields = super().get_fields()
        for name in self._declared_fields:
            fields[name].source = f"its_{name}"
        return fields


class OwnerSerializer(serializers.ModelSerializer[User]):
    class Meta:
        model = User
        fields = ["username", "name", "email"]


class ProfileSerializer(serializers.Serializer[Any]):
    owners = OwnerSerializer(many=True)
    attachments = AttachmentSerializer(many=True)
    schema = SchemaSerializer()
    rate = serializers.FloatField(source="log.rate", allow_null=True)
    last_record_at = serializers.DateTimeField(source="log.last_record_at", allow_null=True)
    my_access = GrantSerializer(many=True)


class AssetDetailSerializer(AssetSerializer):
    retention_hours = serializers.FloatField(source="topic.retention_hours", allow_null=True)
    profile = serializers.SerializerMethodField()

    class Meta(AssetSerializer.Meta):
        fields = [*AssetSerializer.Meta.fields, "retention_hours", "profile"]

    @extend_schema_field(ProfileSerializer)
    def get_profile(self, asset: Asset) -> Any:
        return ProfileSerializer(profile_of(asset, self.context["request"].user)).data


class PublishInput(Input):
    source = BySlug(AssetSource)  # type: ignore[assignment]
    permission = Choice(Permission.choices)
    require_review = serializers.BooleanField(required=False)
    reason = reason_field()


class PublishView(ScopedView):
    model = Topic
    serializer_class = AssetSerializer

    @extend_schema(request=PublishInput, responses={201: AssetSerializer})
    def publish(self, request: Call, pk: str) -> Response:
        return self.give(assets.publish(actor=self.actor, topic=self.get_object(), **self.take(PublishInput)), 201)


class DescriptionInput(Input):
    description = description_field()
    tags = texts()


class ListInput(Input):
    source = BySlug(AssetSource, required=False)  # type: ignore[assignment]
    review_subscriptions = serializers.BooleanField(required=False)
    tags = texts()


class DeprecateInput(CommentInput):
    ends_at = Moment(end_of_day=True)
    successor = ById(Asset, required=False, allow_null=True)


class SearchQuery(Input):
    search = serializers.CharField(required=False, max_length=200)
    source = serializers.CharField(required=False, max_length=100)  # type: ignore[assignment]
    organization = serializers.CharField(required=False, max_length=100)
    cluster = serializers.CharField(required=False, max_length=100)
    tag = serializers.CharField(required=False, max_length=100)
    permission = Choice(Permission.choices, required=False)


class ListQuery(SearchQuery):
    sort = Choice(list(search.SORTS), required=False)


class AssetFilter(filters.FilterSet):
    state = filters.ChoiceFilter(choices=Asset.State.choices)
    topic = IdFilter()


_ATTACHMENT = [OpenApiParameter("attachment", int, "path")]


class AssetViewSet(ScopedViewSet):
    model = Asset
    related = ASSET_RELATED
    filterset_class = AssetFilter
    pagination_class = Ranked

    def get_serializer_class(self) -> Any:
        return AssetDetailSerializer if self.action == "retrieve" else AssetSerializer

    def _find(self, rows: Any) -> Any:
        given = self.query()
        chosen = {facet: [given[facet]] for facet in search.FACETS if facet in given}
        found = search.find(rows, given.get("search", ""), chosen, given.get("sort", ""))
        return found if given.keys() & {"search", "sort"} else found.order_by("-pk")

    @reads(ListQuery)
    def list(self, request: Call) -> Response:
        shown = Q(Exists(self.filter_queryset(self.get_queryset()).filter(pk=OuterRef("pk"))))
        if not request.query_params.keys() & AssetFilter.base_filters.keys():
            shown = Q(listed_at__isnull=False) | shown  # the same rows, with no look at each listed one's asset
        listings = Listing.objects.filter(shown)
        ids = self.paginate_queryset(self._find(listings).values_list("pk", flat=True))
        found = Asset.objects.annotate(**_RowSerializer.columns).in_bulk(ids)
        return self.get_paginated_response(_RowSerializer([found[pk] for pk in ids or ()], many=True).data)

    @reads(SearchQuery)
    @extend_schema(responses=OpenApiTypes.OBJECT)
    @action(["get"], detail=False)
    def facets(self, request: Call) -> Response:
        """How many of the listed assets that match have each source, organization, cluster, tag and permission."""
        found = self._find(Listing.objects.exclude(listed_at=None)).aggregate(joined=Joined("facets"))
        return Response(search.tally(found["joined"]))

    @extend_schema(request=DescriptionInput)
    def partial_update(self, request: Call, pk: str) -> Response:
        asset = self.get_object()
        return self.give(assets.describe_asset(actor=self.actor, asset=asset, **self.take(DescriptionInput)))

    @post(ListInput, path="list")
    def put_on_market(self, request: Call, pk: str) -> Response:
        return self.give(assets.list_asset(actor=self.actor, asset=self.get_object(), **self.take(ListInput)))

    @post(CommentInput)
    def delist(self, request: Call, pk: str) -> Response:
        return self.give(assets.delist_asset(actor=self.actor, asset=self.get_object(), **self.take(CommentInput)))

    @post(CommentInput)
    def withdraw(self, request: Call, pk: str) -> Response:
        return self.give(assets.withdraw_asset(actor=self.actor, asset=self.get_object(), **self.take(CommentInput)))

    @post(DeprecateInput)
    def deprecate(self, request: Call, pk: str) -> Response:
        return self.give(deprecation.deprecate(actor=self.actor, asset=self.get_object(), **self.take(DeprecateInput)))

    @post()
    def reprieve(self, request: Call, pk: str) -> Response:
        """Undo the deprecation."""
        return self.give(deprecation.reprieve(actor=self.actor, asset=self.get_object(), **self.take()))

    @extend_schema(responses=ImpactSerializer)
    @action(["get"], detail=True)
    def impact(self, request: Call, pk: str) -> Response:
        """What withdrawing it would end."""
        asset = self.get_object()
        if not asset.is_tended_by(self.actor):
            self.actor.rights.require(Right.OWN, asset.topic.workspace_id)
        return Response({"impact": assets.full_withdrawal_impact(asset)})

    @extend_schema(responses=OpenApiTypes.OBJECT)
    @action(["get"], detail=True)
    def asyncapi(self, request: Call, pk: str) -> Response:
        return Response(asyncapi_of(self.get_object(), self.actor))

    @extend_schema(request=FileInput, responses={201: AttachmentSerializer})
    @action(["post"], detail=True, parser_classes=[MultiPartParser])
    def attachments(self, request: Call, pk: str) -> Response:
        asset = self.get_object()
        self.actor.rights.require(Right.MANAGE_SOURCE, asset.source_id)
        assets.describe_asset(actor=self.actor, asset=asset, attachments=[self.take(FileInput)["file"]])
        return Response(AttachmentSerializer(assets.attachments_of(asset).last()).data, 201)

    @extend_schema(responses=BINARY, parameters=_ATTACHMENT)
    @action(["get"], detail=True, url_path=f"attachments/(?P<attachment>{ID_PATTERN})")
    def attachment(self, request: Call, pk: str, attachment: str) -> HttpResponse:
        found = get_object_or_404(assets.attachments_of(self.get_object()), pk=attachment)
        return download(found.name, bytes(found.data))

    @extend_schema(parameters=_ATTACHMENT)
    @attachment.mapping.delete
    def detach(self, request: Call, pk: str, attachment: str) -> Response:
        assets.detach_from_asset(actor=self.actor, asset=self.get_object(), ids=[int(attachment)])
        return Response(status=204)
