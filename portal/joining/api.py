from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request as Call
from rest_framework.response import Response

from approvals.api import RequestSerializer
from approvals.models import Request
from portal.joining import services
from workspaces.base.api import Choice, Input, NamedInput, ScopedView, reason_field
from workspaces.models import WorkspaceMember


class JoinInput(Input):
    workspace = serializers.CharField(max_length=100)
    role = Choice(WorkspaceMember.Role.choices, required=False)
    reason = reason_field()


class NewWorkspaceInput(NamedInput):
    organization = serializers.CharField(max_length=100, required=False, allow_blank=True)
    reason = reason_field()


class JoiningView(ScopedView):
    model = Request
    serializer_class = RequestSerializer

    @extend_schema(request=JoinInput, responses={201: RequestSerializer})
    def join(self, request: Call) -> Response:
        return self.give(services.ask_to_join(actor=self.actor, **self.take(JoinInput)), 201)

    @extend_schema(request=NewWorkspaceInput, responses={201: RequestSerializer})
    def new_workspace(self, request: Call) -> Response:
        return self.give(services.ask_for_workspace(actor=self.actor, **self.take(NewWorkspaceInput)), 201)
