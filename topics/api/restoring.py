from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from topics.models import Cluster
from topics.services import restoring
from workspaces.base.api import Input, ScopedView
from workspaces.errors import ConflictError


class ReviewInput(Input):
    digest = serializers.CharField(max_length=64, help_text="Of the writes that were seen.")


class RestoreReviewSerializer(ReviewInput):
    writes = serializers.ListField(child=serializers.CharField())


class ReviewView(ScopedView):
    model = Cluster
    lookup_field = "slug"
    serializer_class = RestoreReviewSerializer

    def retrieve(self, request: Request, slug: str) -> Response:
        """What the portal would write to a cluster that it holds after a restore."""
        writes = restoring.review(actor=self.actor, cluster=self.get_object())
        return self.give({"writes": writes, "digest": restoring.digest_of(writes)})

    @extend_schema(request=ReviewInput, responses={204: None})
    def accept(self, request: Request, slug: str) -> Response:
        writes = restoring.review(actor=self.actor, cluster=self.get_object())
        if self.take(ReviewInput)["digest"] != restoring.digest_of(writes):
            raise ConflictError(_("What would be written has changed. Look at it again."))
        restoring.release(actor=self.actor, cluster=self.get_object(), seen=writes)
        return Response(status=204)
