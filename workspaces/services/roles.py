"""Giving and taking roles. The caller has authorized the actor."""

from typing import Any

from django.contrib.auth.models import Group
from django.utils.translation import gettext as _
from guardian.shortcuts import assign_perm

from workspaces.errors import invalid
from workspaces.models import Member, User
from workspaces.text import folded
from workspaces.writes import record


def find_user(username: str, field: str = "user") -> User:
    user = User.objects.filter(username=folded(username), is_active=True).first()
    if user is None:
        raise invalid(field, _("There is no active user named “%(name)s”.") % {"name": username})
    return user


def find_member(scope: Any, username: str) -> Member:
    member: Member | None = scope.members.filter(user__username=folded(username)).select_related("user").first()
    if member is None:
        raise invalid("user", _("“%(name)s” has no role here.") % {"name": username})
    return member


def give(actor: User | None, scope: Any, user: User, role: str, **fields: Any) -> Any:
    """Make `role` the user's one role in an organization, a workspace or an asset source."""
    member = scope.members.filter(user=user).first() or scope.members.model(scope=scope, user=user)
    previous = member.role
    if previous == role:
        return member
    if previous:
        user.groups.remove(_group(member))
    for field, value in {"role": role, **fields}.items():
        setattr(member, field, value)
    member.full_clean()
    member.save()
    user.groups.add(_group(member))
    before = {"user": user.username, "role": previous} if previous else {}
    _audit(actor, "role_given", scope, before=before, after={"user": user.username, "role": role})
    return member


def take(actor: User | None, member: Member) -> None:
    member.user.groups.remove(_group(member))
    member.delete()
    _audit(actor, "role_ended", member.scope, before={"user": member.user.username, "role": member.role})


def _audit(actor: User | None, action: str, scope: Any, **change: Any) -> None:
    record(actor, f"{scope._meta.model_name}.{action}", scope, **change)
    if actor:
        actor.forget_rights()


def _group(member: Member) -> Group:
    scope = member.scope
    group, is_new = Group.objects.get_or_create(name=f"{scope._meta.model_name}:{scope.pk}:{member.role}")
    if is_new:
        for right in member.RIGHTS[member.role]:
            assign_perm(right.value, group, scope)
    return group
