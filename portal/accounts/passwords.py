"""Signing in with a password, and setting a forgotten one anew."""

from collections.abc import Mapping
from typing import Any

from axes.utils import reset as forget_failures
from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import SetPasswordForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse_lazy
from django.utils.translation import gettext_lazy as _

from workspaces.background import send_on_commit
from workspaces.models import User
from workspaces.services import accounts
from workspaces.text import folded


class LoginView(views.LoginView):
    template_name = "portal/login.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(sso=bool(settings.OIDC_ISSUER), **kwargs)


def username_of(request: HttpRequest, credentials: Mapping[str, Any] | None) -> str:
    """Failures count against the account, however its name is spelled."""
    return folded((credentials or request.POST).get("username", ""))[:150]


def locked_out(request: HttpRequest, *args: Any) -> HttpResponse:
    text = _("Too many sign-ins have failed for this user name. Try again in 15 minutes, or reset the password.")
    return render(request, "portal/password.html", {"text": text}, status=429)


class ForgottenForm(forms.Form):
    email = forms.EmailField(label=_("E-mail address"), max_length=254)


@login_not_required
def forgotten(request: HttpRequest) -> HttpResponse:
    """A worker looks the address up, so that neither the answer nor its speed tells whether it is known."""
    form = ForgottenForm(request.POST or None, label_suffix="")
    context: dict[str, Any] = {"form": form, "submit": _("Send a link")}
    if not settings.MAILERS:
        context = {"text": _("This portal sends no e-mail. Ask a platform admin to set a new password.")}
    elif form.is_valid():
        send_on_commit("accounts.send_reset", form.cleaned_data["email"])
        context = {"text": _("If an account has this address, a link is on its way. It works for one hour.")}
    return render(request, "portal/password.html", context)


class _NewPasswordForm(SetPasswordForm):
    def save(self, commit: bool = True) -> User:
        forget_failures(username=self.user.username)
        return accounts.set_password(actor=None, user=self.user, password=self.cleaned_data["new_password1"])


class ResetView(views.PasswordResetConfirmView):
    template_name = "portal/password.html"
    form_class = _NewPasswordForm
    success_url = reverse_lazy("login")
    extra_context = {"submit": _("Set password")}

    def get_form(self, form_class: Any = None) -> Any:
        form = super().get_form(form_class)
        form.fields["new_password1"].help_text = _("At least 10 characters.")
        return form

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        stale = {} if self.validlink else {"text": _("This link was used already, or is too old. Ask for a new one.")}
        return super().get_context_data(**kwargs) | stale

    def form_valid(self, form: Any) -> HttpResponse:
        messages.success(self.request, _("Your password is changed."))
        return super().form_valid(form)
