"""Accounts, passwords and API tokens."""

import secrets
import zoneinfo
from datetime import datetime
from functools import cache
from typing import Any

from django.contrib.auth.hashers import make_password
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db.models import F
from django.utils import timezone
from django.utils.translation import gettext as _

from workspaces.errors import ConflictError, invalid
from workspaces.models import Token, User
from workspaces.text import folded
from workspaces.writes import create, edit, operation, record, reload

MAX_TOKENS = 50


def create_user(*, actor: User | None, username: str, password: str = "", **details: Any) -> User:
    """With no password the account can use only API tokens. An actor of None is the command line."""
    if actor:
        actor.rights.require_platform_admin()
    user = User(username=folded(username), **details)
    user.password = _hash(password, user) if password else make_password(None)
    return _save_new(actor=actor, user=user)


@operation
def _save_new(*, actor: User | None, user: User) -> User:
    if actor:
        actor.rights.require_platform_admin()
    return create(actor, "user.created", user, "name", "email", "is_active", "is_superuser", "is_auditor")


@operation
def edit_user(*, actor: User, user: User, **changes: Any) -> User:
    user = reload(actor, user)
    actor.rights.require_platform_admin()
    if user.is_active and changes.get("is_active") is False:
        User.objects.filter(pk=user.pk).update(deactivations=F("deactivations") + 1)
        user.tokens.all().delete()
    edit(actor, "user.edited", user, changes)
    if not User.objects.platform_admins().exists():
        raise ConflictError(_("This is the last platform admin. Appoint another one first."))
    return user


@operation
def set_preferences(*, actor: User, **changes: Any) -> User:
    if typed := changes.get("time_zone"):
        known = {name.lower(): name for name in time_zones()}
        if (zone := known.get(folded(typed).replace(" ", "_"))) is None:
            raise invalid("time_zone", _("Give a time zone's name, such as Asia/Shanghai."))
        changes["time_zone"] = zone
    return edit(actor, "user.preferences_set", reload(actor, actor), changes)


@cache
def time_zones() -> list[str]:
    return sorted(name for name in zoneinfo.available_timezones() if "/" in name or name == "UTC")


def set_password(*, actor: User | None, user: User, password: str) -> User:
    if actor:
        actor.rights.require_platform_admin()
    return _save_password(actor=actor, user=user, hashed=_hash(password, user))


def change_own_password(*, actor: User, current_password: str, password: str) -> User:
    if not actor.check_password(current_password):
        raise invalid("current_password", _("This is not your current password."))
    return _save_password(actor=actor, user=actor, hashed=_hash(password, actor))


@operation
def _save_password(*, actor: User | None, user: User, hashed: str) -> User:
    user.password = hashed
    user.save(update_fields=["password"])
    record(actor, "user.password_changed", user)
    return user


def _hash(password: str, user: User) -> str:
    """Slow on purpose, so it is done before the transaction starts."""
    try:
        validate_password(password, user)
    except ValidationError as error:
        raise ValidationError({"password": error.messages}) from None
    return make_password(password)


@operation
def issue_token(*, actor: User | None, user: User, name: str = "", expires_at: datetime | None = None) -> str:
    """For oneself, or from the command line for anyone."""
    if expires_at and expires_at <= timezone.now():
        raise invalid("expires_at", _("This time has passed."))
    if actor and user.tokens.count() >= MAX_TOKENS:
        raise ConflictError(_("A user has at most %d tokens. Revoke one first.") % MAX_TOKENS)
    secret = f"tm_{secrets.token_urlsafe(32)}"
    token = user.tokens.create(digest=Token.digest_of(secret), hint=secret[:8], name=name, expires_at=expires_at)
    record(actor, "user.token_issued", user, after={"token": str(token), "expires_at": expires_at})
    return secret


@operation
def revoke_token(*, actor: User, token: Token) -> None:
    token = Token.objects.fetch(actor, pk=token.pk)
    if token.user_id != actor.pk:
        actor.rights.require_platform_admin()
    record(actor, "user.token_revoked", token.user, before={"token": str(token)})
    token.delete()
