"""From a provider's groups to roles. Pure, so that a broken map stops the start."""

from collections.abc import Iterable

import msgspec
from django.core.exceptions import ImproperlyConfigured

RANKS = {  # of the roles in each kind of place, lowest first
    "platform-admin": ["yes"],
    "auditor": ["yes"],
    "organization": ["member", "admin"],
    "workspace": ["viewer", "developer", "owner"],
    "source": ["manager"],
}
GroupMap = dict[str, list[tuple[str, str]]]  # places and roles, by group. A place is `kind` or `kind:ID`.


def parse_map(text: str) -> GroupMap:
    try:
        typed = msgspec.json.decode(text or "{}", type=dict[str, str | list[str]])
    except msgspec.MsgspecError as error:
        raise ImproperlyConfigured(f"TOPICMARKET_OIDC_GROUPS must be a JSON object of roles: {error}.") from None
    return {group: list(map(_role, [roles] if isinstance(roles, str) else roles)) for group, roles in typed.items()}


def _role(text: str) -> tuple[str, str]:
    kind, slug, role, *rest = [*(part.strip() for part in text.lower().split(":")), "", ""]
    ranks = RANKS.get(kind, [])
    if not ranks or any(rest) or (role and role not in ranks) or bool(slug) == (ranks == ["yes"]):
        raise ImproperlyConfigured(
            f"TOPICMARKET_OIDC_GROUPS: {text!r} is not a role like platform-admin, auditor, "
            "organization:ID:admin, workspace:ID:developer or source:ID."
        )
    return f"{kind}:{slug}" if slug else kind, role or ranks[0]


def rank(place: str, role: str) -> int:
    """-1 for no role."""
    return RANKS[place.partition(":")[0]].index(role) if role else -1


def roles_for(groups: Iterable[str], group_map: GroupMap) -> dict[str, str]:
    """The highest role in each place."""
    return dict(sorted((pair for group in groups for pair in group_map.get(group, ())), key=lambda pair: rank(*pair)))
