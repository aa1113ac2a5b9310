"""Turning a provider's claims into a user with roles."""

import itertools
import logging
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.core.exceptions import PermissionDenied, ValidationError
from django.utils.translation import gettext as _

from market.models import AssetSource
from portal.accounts.mapping import rank, roles_for
from portal.accounts.models import Identity
from workspaces.models import Organization, User, Workspace
from workspaces.services import roles
from workspaces.services.organizations import leave
from workspaces.text import folded
from workspaces.writes import create, edit, operation, record

logger = logging.getLogger(__name__)
_FLAGS = {"platform-admin": "is_superuser", "auditor": "is_auditor"}
_SCOPES: dict[str, Any] = {
    "organization": Organization.objects.all(),
    "workspace": Workspace.objects.filter(deleted_at=None),
    "source": AssetSource.objects.all(),
}


@operation
def admit(*, actor: None, claims: Mapping[str, Any]) -> User:
    """A first sign-in gives no rights but those that the groups map to."""
    who = {"issuer": claims["iss"], "subject": str(claims["sub"])}
    identity = Identity.objects.filter(**who).first() or Identity.objects.create(user=_newcomer(claims), **who)
    if not identity.user.is_active:
        raise PermissionDenied(_("This account is deactivated."))
    edit(None, "user.edited", identity.user, _details(claims))
    groups = claims.get(settings.OIDC_GROUPS_CLAIM) or []
    _follow(identity, roles_for([groups] if isinstance(groups, str) else map(str, groups), settings.OIDC_GROUPS))
    return identity.user


def _details(claims: Mapping[str, Any]) -> dict[str, str]:
    details = {"name": str(claims["name"])[:150]} if claims.get("name") else {}
    with suppress(ValidationError):
        if claims.get("email") and claims.get("email_verified") is not False:
            details["email"] = User._meta.get_field("email").clean(claims["email"], None)
    return details


def _newcomer(claims: Mapping[str, Any]) -> User:
    """A name is no proof, so only a verified address leads to an account that exists, and never to an admin's."""
    if claims.get("email_verified") is True and claims.get("email"):
        known = User.objects.filter(email__iexact=claims["email"], identity=None, is_superuser=False)
        if len(known) == 1:
            record(None, "user.linked", known[0], after={"issuer": claims["iss"]})
            return known[0]
    wish = str(claims.get("preferred_username") or str(claims.get("email") or claims["sub"]).partition("@")[0])
    stem = re.sub(r"[^\w.@+-]+", "-", folded(wish)).strip(".@+-")[:140] or "user"
    names = (f"{stem}-{number}" if number > 1 else stem for number in itertools.count(1))
    name = next(name for name in names if not User.objects.filter(username=name).exists())
    return create(
        None, "user.created", User(username=name, password=make_password(None), **_details(claims)), "name", "email"
    )


def _follow(identity: Identity, wanted: dict[str, str]) -> None:
    """What the groups gave and give no longer is taken back. What a person gave stays."""
    user = identity.user
    for place in list(wanted):
        if place not in _FLAGS and (scope := _scope(place)) is None:
            logger.warning("TOPICMARKET_OIDC_GROUPS names %s, which doesn't exist", place)
            del wanted[place]
        elif place.startswith("workspace:"):
            wanted.setdefault(f"organization:{scope.organization.slug}", "member")
    for place in sorted(wanted.keys() | identity.given.keys()):
        held = _role_in(user, place)
        given, earlier = identity.given.pop(place, (None, ""))
        own = earlier if held == given else held
        role = max(own, wanted.get(place, ""), key=partial(rank, place))
        if role != own:
            identity.given[place] = role, own
        if role != held:
            _set_role(user, place, role)
    identity.save()


def _scope(place: str) -> Any:
    kind, _colon, slug = place.partition(":")
    return _SCOPES[kind].filter(slug=slug).first()


def _role_in(user: User, place: str) -> str:
    if place in _FLAGS:
        return "yes" if getattr(user, _FLAGS[place]) else ""
    member = (scope := _scope(place)) and scope.members.filter(user=user).first()
    return member.role if member else ""


def _set_role(user: User, place: str, role: str) -> None:
    if place in _FLAGS:
        edit(None, "user.edited", user, {_FLAGS[place]: bool(role)})
        return
    scope = _scope(place)
    if isinstance(scope, Workspace) and not scope.organization.members.filter(user=user).exists():
        return  # they have left the organization just now
    if role:
        roles.give(None, scope, user, role)
    else:
        (leave if isinstance(scope, Organization) else roles.take)(None, scope.members.get(user=user))
