"""Asset sources and their managers, which only platform admins set up."""

from typing import Any

from market.models import AssetSource, SourceManager
from workspaces.models import User
from workspaces.rights import Right
from workspaces.services import roles
from workspaces.text import tidy
from workspaces.writes import create, edit, operation, reload


@operation
def create_source(*, actor: User, slug: str, name: str, description: str = "") -> AssetSource:
    actor.rights.require_platform_admin()
    source = AssetSource(slug=tidy(slug), name=name, description=description)
    return create(actor, "assetsource.created", source, "name", "description")


@operation
def edit_source(*, actor: User, source: AssetSource, **changes: Any) -> AssetSource:
    actor.rights.require_platform_admin()
    return edit(actor, "assetsource.edited", reload(actor, source), changes)


@operation
def set_term(*, actor: User, source: AssetSource, max_term_days: int | None) -> AssetSource:
    """It binds new subscriptions and renewals. Running ones keep their dates."""
    if not actor.rights.platform_admin:
        actor.rights.require(Right.MANAGE_SOURCE, source.pk)
    return edit(actor, "assetsource.edited", reload(actor, source), {"max_term_days": max_term_days})


@operation
def set_member(*, actor: User, scope: AssetSource, user: str, role: str = SourceManager.Role.MANAGER) -> SourceManager:
    actor.rights.require_platform_admin()
    return roles.give(actor, scope, roles.find_user(user), role)


@operation
def remove_member(*, actor: User, scope: AssetSource, user: str) -> None:
    actor.rights.require_platform_admin()
    roles.take(actor, roles.find_member(scope, user))
