"""A user's own API tokens, on a page and in the API."""

from datetime import timedelta
from typing import cast

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from workspaces.base.api import Input, Moment, ScopedViewSet
from workspaces.base.fields import MomentField
from workspaces.base.forms import OperationForm
from workspaces.base.pages import UserRequest
from workspaces.models import Token, User
from workspaces.services import accounts


class NewTokenForm(OperationForm[None]):
    title = _("New token")
    name = forms.CharField(label=_("Name"), max_length=100)
    expires_at = MomentField(label=_("Expires"), required=False, end_of_day=True, help_text=_("Empty: never."))

    def perform(self) -> str:
        return accounts.issue_token(actor=self.actor, user=self.actor, **self.cleaned_data)


class RevokeTokenForm(OperationForm[Token]):
    title = submit = _("Revoke")
    intro = _("Programs that use it are refused from now on.")
    done = _("Revoked.")
    danger = True

    @classmethod
    def permitted(cls, actor: User, target: Token) -> bool:
        return target.user_id == actor.pk or actor.rights.platform_admin

    def perform(self) -> None:
        accounts.revoke_token(actor=self.actor, token=self.target)


@never_cache
def token_list(request: UserRequest) -> HttpResponse:
    soon = {"expires_at": f"{timezone.localdate() + timedelta(days=90)}"}
    form = NewTokenForm(request.POST or None, actor=request.user, target=None, initial=soon)
    secret = form.run() if form.is_valid() else None
    tokens = Token.objects.for_user(request.user).filter(user=request.user).order_by("-pk")
    context = {"title": _("API tokens"), "form": form, "secret": secret, "tokens": tokens}
    return render(request, "portal/tokens.html", context, status=400 if form.errors else 200)


class TokenSerializer(serializers.ModelSerializer[Token]):
    user = serializers.CharField(source="user.username")
    token = serializers.CharField(required=False, help_text="Only in the answer that makes it.")

    class Meta:
        model = Token
        fields = ["id", "user", "name", "hint", "created_at", "expires_at", "token"]


class TokenInput(Input):
    name = serializers.CharField(max_length=100)
    expires_at = Moment(required=False, allow_null=True, end_of_day=True)


class TokenViewSet(ScopedViewSet):
    model = Token
    related = ("user",)
    serializer_class = TokenSerializer

    @extend_schema(request=TokenInput)
    def create(self, request: Request) -> Response:
        """It lasts no longer than the token that asks for it."""
        given = self.take(TokenInput)
        given["expires_at"] = min(
            filter(None, [given.get("expires_at"), cast(Token, request.auth).expires_at]), default=None
        )
        secret = accounts.issue_token(actor=self.actor, user=self.actor, **given)
        made = self.get_serializer(Token.objects.get(digest=Token.digest_of(secret))).data
        return Response({**made, "token": secret}, 201, headers={"Cache-Control": "no-store"})

    def destroy(self, request: Request, pk: str) -> Response:
        accounts.revoke_token(actor=self.actor, token=self.get_object())
        return Response(status=204)
