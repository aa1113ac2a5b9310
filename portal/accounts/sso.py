"""Single sign-on by OpenID Connect: the authorization code flow, with PKCE."""

import logging
from datetime import timedelta
from functools import cache
from typing import Any

from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _

from portal.accounts.identities import admit
from workspaces.links import path_to
from workspaces.models.base import not_found

logger = logging.getLogger(__name__)
_SESSION_SECONDS = 12 * 3600  # so that a change of groups takes effect within a day


@cache
def _client(issuer: str) -> Any:
    from authlib.integrations.django_client import OAuth  # large, and most portals never need it

    if not issuer:
        raise not_found()
    return OAuth().register(
        "provider",
        client_id=settings.OIDC_CLIENT_ID,
        client_secret=settings.OIDC_CLIENT_SECRET,
        server_metadata_url=f"{issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={"scope": settings.OIDC_SCOPES, "code_challenge_method": "S256", "default_timeout": 10},
    )


def _failed(request: HttpRequest, text: str) -> HttpResponse:
    messages.error(request, text)
    return redirect("login")


@login_not_required
def start(request: HttpRequest) -> HttpResponse:
    client, wanted = _client(settings.OIDC_ISSUER), request.GET.get("next", "")
    request.session["after_sso"] = (
        wanted if wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, None) else "/"
    )
    try:
        return client.authorize_redirect(request, settings.SITE_URL + path_to("sso-callback"))
    except (OSError, RuntimeError) as error:
        logger.warning("The sign-on provider can't be reached: %s", error)
        return _failed(request, _("The sign-on provider is not answering. Try again in a moment."))


@login_not_required
def callback(request: HttpRequest) -> HttpResponse:
    client = _client(settings.OIDC_ISSUER)
    try:
        token = client.authorize_access_token(request)
        claims = dict(token["userinfo"])  # of the ID token, whose signature, issuer, audience and nonce are checked
        if settings.OIDC_GROUPS and settings.OIDC_GROUPS_CLAIM not in claims:
            more = dict(client.userinfo(token=token))
            claims = more | claims if more.get("sub") == claims["sub"] else claims
    except Exception as error:  # Authlib, its JOSE library and HTTP each have errors of their own
        logger.warning("A single sign-on failed: %r", error)
        return _failed(request, _("Single sign-on did not succeed. Try again, or tell a platform admin."))
    try:
        user = admit(actor=None, claims=claims)
    except PermissionDenied as refusal:
        return _failed(request, str(refusal))
    after = request.session.pop("after_sso", "/")
    auth.login(request, user, "django.contrib.auth.backends.ModelBackend")
    request.session.set_expiry(timezone.now() + timedelta(seconds=_SESSION_SECONDS))
    return redirect(after)
