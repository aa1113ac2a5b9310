"""Who may decide each request."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from approvals.kinds import KINDS
from approvals.models import Request
from workspaces.models import User

Deciders = dict[int, str]  # user names by ID


def by_kind(requests: Iterable[Request]) -> dict[str, list[int]]:
    ids = defaultdict(list)
    for request in requests:
        ids[request.kind].append(request.pk)
    return ids


def deciders_of(requests: Sequence[Request]) -> dict[int, Deciders]:
    """The kind's deciders but for the requester; else the other platform admins; else the requester, if one."""
    requesters = {request.pk: request.requester_id for request in requests}
    found: dict[int, Deciders] = {pk: {} for pk in requesters}
    for code, ids in by_kind(requests).items():
        for request_id, user_id, username in KINDS[code].deciders_for(ids):
            if user_id != requesters[request_id]:
                found[request_id][user_id] = username
    if stranded := [pk for pk, deciders in found.items() if not deciders]:
        admins = dict(User.objects.platform_admins().values_list("pk", "username"))
        for pk in stranded:
            found[pk] = {admin: name for admin, name in admins.items() if admin != requesters[pk]} or admins
    return found


def may_decide(user: User, request: Request) -> bool:
    """For what a page offers, so it is read once for each instance. A service asks `deciders_of`."""
    if request.known_deciders is None:
        request.known_deciders = deciders_of([request])[request.pk]
    return user.pk in request.known_deciders
