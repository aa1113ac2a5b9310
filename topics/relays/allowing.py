"""Allowing hosts for pushes, and asking for one."""

import socket
from collections.abc import Iterable

from django.db.models import Q
from django.utils.translation import gettext as _

from approvals import services as requests
from approvals.models import Request
from topics.relays import hosts
from topics.relays.models import AllowedHost, Relay
from workspaces.errors import blaming, invalid
from workspaces.models import User, Workspace
from workspaces.rights import Right
from workspaces.writes import advance, create, operation, reload, wrong_state

HOST = "push_host"


def allowed_for(workspace: Workspace) -> list[str]:
    return list(AllowedHost.objects.open_to(workspace).values_list("host", flat=True))


def closed_hosts(workspace: Workspace, urls: Iterable[str]) -> list[str]:
    """Those that no push of the workspace could reach. It may ask DNS, so never inside a transaction."""
    allowed = allowed_for(workspace)
    return [host for host in dict.fromkeys(map(hosts.host_of, urls)) if not _is_open(host, allowed)]


def _is_open(host: str, allowed: list[str]) -> bool:
    if hosts.is_address(host):
        return hosts.may_connect(host, host, allowed)
    if hosts.is_named(host, allowed):
        return True
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM) if hosts.ranges(allowed) else []
    except OSError:
        return False
    return any(hosts.may_connect(host, str(each[4][0]), allowed) for each in found)


def not_allowed(host: str) -> str:
    return _("Pushes to %s are not allowed. Ask for it under Relays; a platform admin decides.") % host


@operation
def add_host(*, actor: User, host: str, workspace: Workspace | None = None, reason: str = "") -> AllowedHost:
    """A platform admin allows it at once. For anyone else it is a request."""
    if workspace is None:
        actor.rights.require_platform_admin()
    elif not actor.rights.platform_admin:
        actor.rights.require(Right.DEVELOP, reload(actor, workspace).pk)
    with blaming("host"):
        wanted = AllowedHost(host=hosts.parse_entry(host), workspace=workspace)
    active = AllowedHost.objects.filter(Q(workspace=None) | Q(workspace=workspace), state=AllowedHost.State.ACTIVE)
    if active.filter(host=wanted.host).exists():
        raise invalid("host", _("This is allowed already."))
    if actor.rights.platform_admin:
        wanted.allow()
        _reload_pushes(wanted)
        return create(actor, "push_host.allowed", wanted, "host")

    def attach(request: Request) -> None:
        wanted.request = request
        create(actor, "push_host.requested", wanted, "host")

    names = {"key": f"{workspace}:{wanted}", "subject": f"{workspace} → {wanted}"}
    requests.open_request(actor=actor, kind=HOST, workspace=workspace, reason=reason, attach=attach, **names)
    return wanted


def allow(actor: User, host: AllowedHost) -> None:
    advance(actor, "push_host.allowed", host.allow)
    _reload_pushes(host)


@operation
def end_host(*, actor: User, host: AllowedHost) -> AllowedHost:
    host = reload(actor, host, "workspace")
    actor.rights.require_platform_admin()
    if host.state != AllowedHost.State.ACTIVE:
        raise wrong_state(host)
    advance(actor, "push_host.ended", host.end)
    _reload_pushes(host)
    return host


def _reload_pushes(host: AllowedHost) -> None:
    pushes = Relay.objects.filter(kind=Relay.Kind.PUSH)
    (pushes.filter(workspace=host.workspace) if host.workspace else pushes).touch()
