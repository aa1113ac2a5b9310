from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request as Call
from rest_framework.response import Response

from market.api.assets import AssetSerializer
from market.models import Asset, AssetSource
from market.overview import overview_for
from market.services import sources
from workspaces.base.api import Input, NamedEdit, NamedInput, ScopedView, post
from workspaces.base.members import MembersViewSet


class SourceSerializer(serializers.ModelSerializer[AssetSource]):
    class Meta:
        model = AssetSource
        fields = ["slug", "name", "description", "max_term_days", "created_at"]


class TermInput(Input):
    max_term_days = serializers.IntegerField(allow_null=True)


class SourceViewSet(MembersViewSet):
    model = AssetSource
    serializer_class = SourceSerializer
    services = sources

    @extend_schema(request=NamedInput)
    def create(self, request: Call) -> Response:
        self.actor.rights.require_platform_admin()
        return self.give(sources.create_source(actor=self.actor, **self.take(NamedInput)), 201)

    @extend_schema(request=NamedEdit)
    def partial_update(self, request: Call, slug: str) -> Response:
        return self.give(sources.edit_source(actor=self.actor, source=self.get_object(), **self.take(NamedEdit)))

    @post(TermInput)
    def term(self, request: Call, slug: str) -> Response:
        """The longest that a new subscription or a renewal may run."""
        return self.give(sources.set_term(actor=self.actor, source=self.get_object(), **self.take(TermInput)))


class OverviewSerializer(serializers.Serializer[Any]):
    awaiting_listing = serializers.IntegerField()
    to_decide = serializers.IntegerField()
    expiring = serializers.IntegerField(help_text="Subscriptions, within 30 days.")
    decided = serializers.IntegerField(help_text="In the last 30 days.")
    median_seconds = serializers.FloatField(allow_null=True)
    slowest_tenth_seconds = serializers.FloatField(allow_null=True)
    top = AssetSerializer(many=True)


class OverviewView(ScopedView):
    model = Asset
    serializer_class = OverviewSerializer

    def retrieve(self, request: Call) -> Response:
        """Of the sources that the caller manages."""
        return self.give(overview_for(self.actor))
