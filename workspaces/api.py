import django_filters as filters
from django.http.response import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from workspaces import audit_trail
from workspaces.base.api import (
    BySlug,
    Confirmation,
    ImpactSerializer,
    Input,
    NamedEdit,
    NamedInput,
    ScopedView,
    ScopedViewSet,
    TextList,
    post,
    reads,
)
from workspaces.base.filters import SlugFilter
from workspaces.base.members import MembersViewSet
from workspaces.models import AuditEntry, Organization, User, Workspace
from workspaces.services import accounts, organizations, workspaces
from workspaces.signals import impact_of


class UserSerializer(serializers.ModelSerializer[User]):
    is_platform_admin = serializers.BooleanField(source="is_superuser")

    class Meta:
        model = User
        fields = ["id", "username", "name", "email", "is_active", "is_platform_admin", "is_auditor"]


class UserEdit(Input):
    name = serializers.CharField(max_length=150, allow_blank=True, required=False)
    email = serializers.EmailField(allow_blank=True, required=False)
    is_active = serializers.BooleanField(required=False)
    is_platform_admin = serializers.BooleanField(source="is_superuser", required=False)
    is_auditor = serializers.BooleanField(required=False)


class UserInput(UserEdit):
    username = serializers.CharField(max_length=150)
    password = serializers.CharField(max_length=200, trim_whitespace=False, required=False)


class PasswordInput(Input):
    password = serializers.CharField(max_length=200, trim_whitespace=False)


class OwnPasswordInput(PasswordInput):
    current_password = serializers.CharField(max_length=200, trim_whitespace=False)


class UserViewSet(ScopedViewSet):
    model = User
    serializer_class = UserSerializer

    @extend_schema(request=UserInput)
    def create(self, request: Request) -> Response:
        self.actor.rights.require_platform_admin()
        return self.give(accounts.create_user(actor=self.actor, **self.take(UserInput)), 201)

    @extend_schema(request=UserEdit)
    def partial_update(self, request: Request, pk: str) -> Response:
        return self.give(accounts.edit_user(actor=self.actor, user=self.get_object(), **self.take(UserEdit)))

    @post(PasswordInput)
    def password(self, request: Request, pk: str) -> Response:
        user = self.get_object()
        return self.give(accounts.set_password(actor=self.actor, user=user, **self.take(PasswordInput)))

    @extend_schema(responses=ImpactSerializer)
    @action(["get"], detail=True)
    def impact(self, request: Request, pk: str) -> Response:
        """The secrets that the user has seen and that still work. Deactivating the user doesn't end those."""
        return Response({"impact": impact_of(self.get_object())})


class MeView(ScopedView):
    model = User
    serializer_class = UserSerializer

    def retrieve(self, request: Request) -> Response:
        return self.give(self.actor)

    @extend_schema(request=OwnPasswordInput)
    def password(self, request: Request) -> Response:
        return self.give(accounts.change_own_password(actor=self.actor, **self.take(OwnPasswordInput)))


class OrganizationSerializer(serializers.ModelSerializer[Organization]):
    class Meta:
        model = Organization
        fields = ["slug", "name", "description", "created_at"]


class OrganizationViewSet(MembersViewSet):
    model = Organization
    serializer_class = OrganizationSerializer
    services = organizations

    @extend_schema(request=NamedInput)
    def create(self, request: Request) -> Response:
        self.actor.rights.require_platform_admin()
        return self.give(organizations.create_organization(actor=self.actor, **self.take(NamedInput)), 201)

    @extend_schema(request=NamedEdit)
    def partial_update(self, request: Request, slug: str) -> Response:
        found, changes = self.get_object(), self.take(NamedEdit)
        return self.give(organizations.edit_organization(actor=self.actor, organization=found, **changes))


class WorkspaceSerializer(serializers.ModelSerializer[Workspace]):
    organization = serializers.CharField(source="organization.slug")

    class Meta:
        model = Workspace
        fields = ["slug", "name", "description", "organization", "created_at"]


class WorkspaceInput(NamedInput):
    organization = BySlug(Organization)
    owners = TextList()


class WorkspaceFilter(filters.FilterSet):
    organization = SlugFilter("organization__slug")


class WorkspaceViewSet(MembersViewSet):
    model = Workspace
    related = ("organization",)
    serializer_class = WorkspaceSerializer
    filterset_class = WorkspaceFilter
    services = workspaces

    @extend_schema(request=WorkspaceInput)
    def create(self, request: Request) -> Response:
        return self.give(workspaces.create_workspace(actor=self.actor, **self.take(WorkspaceInput)), 201)

    @extend_schema(request=NamedEdit)
    def partial_update(self, request: Request, slug: str) -> Response:
        found, changes = self.get_object(), self.take(NamedEdit)
        return self.give(workspaces.edit_workspace(actor=self.actor, workspace=found, **changes))

    @reads(Confirmation)
    def destroy(self, request: Request, slug: str) -> Response:
        workspaces.delete_workspace(actor=self.actor, workspace=self.get_object(), **self.query())
        return Response(status=204)

    @extend_schema(responses=ImpactSerializer)
    @action(["get"], detail=True)
    def impact(self, request: Request, slug: str) -> Response:
        """What deleting it would end."""
        return Response({"impact": impact_of(workspaces.run_by(self.actor, self.get_object()))})


class AuditEntrySerializer(serializers.ModelSerializer[AuditEntry]):
    class Meta:
        model = AuditEntry
        fields = audit_trail.COLUMNS


class AuditViewSet(ScopedViewSet):
    model = AuditEntry
    serializer_class = AuditEntrySerializer
    filterset_class = audit_trail.AuditFilter

    @extend_schema(responses={(200, "text/csv"): OpenApiTypes.STR}, filters=True)
    @action(["get"], detail=False)
    def export(self, request: Request) -> HttpResponseBase:
        return audit_trail.export(self.filter_queryset(self.get_queryset()))
