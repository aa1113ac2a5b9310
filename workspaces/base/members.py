"""Members, which organizations, workspaces and asset sources manage in the same way."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from workspaces.base.api import Input, NamedViewSet, paged
from workspaces.base.forms import OperationForm
from workspaces.models.base import not_found
from workspaces.text import folded


class SetMemberForm(OperationForm[Any]):
    services: Any  # a module with set_member and remove_member
    title = _("Add or change a member")
    user = forms.CharField(label=_("User name"), max_length=150)
    role = forms.ChoiceField(label=_("Role"), widget=forms.RadioSelect)

    def prepare(self) -> None:
        roles = self.target.members.model.Role
        self.fields["role"].choices = roles.choices  # type: ignore[attr-defined]
        self.initial.setdefault("role", roles.values[0])

    def perform(self) -> None:
        self.services.set_member(actor=self.actor, scope=self.target, **self.cleaned_data)


class RemoveMemberForm(OperationForm[Any]):
    services: Any
    title = _("Remove a member")
    submit = _("Remove")
    done = _("Removed.")
    danger = True
    user = forms.ChoiceField(label=_("User name"))

    def prepare(self) -> None:
        names = self.target.members.values_list("user__username", flat=True)
        self.fields["user"].choices = [("", "---"), *zip(names, names, strict=True)]  # type: ignore[attr-defined]

    def perform(self) -> None:
        self.services.remove_member(actor=self.actor, scope=self.target, **self.cleaned_data)


class RoleInput(Input):
    role = serializers.CharField(max_length=16)


class MemberInput(RoleInput):
    user = serializers.CharField(max_length=150)
    role = serializers.CharField(max_length=16, required=False)


class MemberSerializer(serializers.Serializer[Any]):
    user = serializers.CharField(source="user.username")
    name = serializers.CharField(source="user.name")
    role = serializers.CharField()


_USER = [OpenApiParameter("user", str, "path")]


class MembersViewSet(NamedViewSet):
    services: Any

    @paged
    @extend_schema(responses=MemberSerializer(many=True), filters=False)
    @action(["get"], detail=True)
    def members(self, request: Request, slug: str) -> Response:
        page = self.paginate_queryset(self._members())
        return self.get_paginated_response(MemberSerializer(page, many=True).data)

    @extend_schema(request=MemberInput, responses={201: MemberSerializer})
    @members.mapping.post
    def add_member(self, request: Request, slug: str) -> Response:
        return self._set(201, **self.take(MemberInput))

    @extend_schema(responses=MemberSerializer, parameters=_USER)
    @action(["get"], detail=True, url_path=r"members/(?P<user>[\w.@+-]+)")
    def member(self, request: Request, slug: str, user: str) -> Response:
        return Response(MemberSerializer(self._member(user)).data)

    @extend_schema(request=RoleInput, responses=MemberSerializer, parameters=_USER)
    @member.mapping.patch
    def change_member(self, request: Request, slug: str, user: str) -> Response:
        return self._set(200, user=self._member(user).user.username, **self.take(RoleInput))

    @extend_schema(parameters=_USER)
    @member.mapping.delete
    def remove_member(self, request: Request, slug: str, user: str) -> Response:
        member = self._member(user)
        self.services.remove_member(actor=self.actor, scope=member.scope, user=user)
        return Response(status=204)

    def _members(self) -> Any:
        return self.get_object().members.select_related("user")

    def _member(self, username: str) -> Any:
        member = self._members().filter(user__username=folded(username)).first()
        if member is None:
            raise not_found()
        return member

    def _set(self, status: int, user: str, role: str = "") -> Response:
        scope = self.get_object()
        role = folded(role) or scope.members.model.Role.values[0]
        member = self.services.set_member(actor=self.actor, scope=scope, user=user, role=role)
        return Response(MemberSerializer(member).data, status=status)
