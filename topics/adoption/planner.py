"""From a scan and an admin's assignments to the rows that adoption would write. Pure."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from ipaddress import ip_network
from typing import NamedTuple

from django.utils.translation import gettext as _

from topics import ip_lists
from topics.adoption.survey import Known, Scan
from topics.kafka.authorizer import EVERYONE, Attempt, answer
from topics.kafka.values import Acl, Operation, Resource
from topics.models import GroupClaim, Permission, Terms
from topics.sync.plan import Holdings, Right, acls_for
from workspaces.errors import invalid

Assignments = Mapping[str, str]  # a name, or a prefix followed by "*", to a workspace's ID


class NewGrant(NamedTuple):
    topic: str
    workspace: str
    terms: Terms


class Plan(NamedTuple):
    topics: dict[str, str]
    users: dict[str, str]
    groups: dict[str, str]
    grants: list[NewGrant]
    taken_over: frozenset[Acl]  # the portal manages these from then on
    added: list[Acl]  # rights that nobody has yet
    left_alone: list[Acl]
    notes: list[str]


def assign(field: str, rules: Assignments, names: Iterable[str]) -> dict[str, str]:
    """An exact name wins over a prefix, and a longer prefix over a shorter one."""
    prefixes = sorted((rule[:-1] for rule in rules if rule.endswith("*")), key=len, reverse=True)
    matched = {
        name: rule
        for name in names
        if (rule := name if name in rules else next((f"{p}*" for p in prefixes if name.startswith(p)), None))
    }
    if idle := sorted(rules.keys() - set(matched.values())):
        raise invalid(field, _("“%s” matches nothing on the cluster that the portal doesn't manage yet.") % idle[0])
    return {name: rules[rule] for name, rule in matched.items()}


def make_plan(scan: Scan, known: Known, topics: Assignments, users: Assignments, groups: Assignments) -> Plan:
    topics, users = assign("topics", topics, scan.topics), assign("users", users, scan.users)
    owners = {f"User:{name}": slug for name, slug in users.items()}
    theirs = [acl for acl in scan.acls if acl.principal in owners]
    groups = _sole_readers(theirs, owners, set(scan.groups)) | assign("groups", groups, scan.groups)
    workspaces = {*topics.values(), *users.values(), *groups.values()}
    _require_groups_assigned(scan.groups, groups, workspaces)
    grants = list(_grants_from(theirs, owners, known.topics | topics, known))
    own, notes = _own_grants(scan, topics, grants, set(users.values()))
    grants += own
    principals = {slug: list(known.users.get(slug, ())) for slug in workspaces}
    for name, slug in users.items():
        principals[slug].append(name)
    for slug in sorted(slug for slug in set(topics.values()) if not principals[slug]):
        if slug in scan.users:
            raise invalid(
                "users", _("The workspace %s needs a user, and one of that name exists. Assign it too.") % slug
            )
        principals[slug].append(slug)
        notes.append(_("The workspace %s gets a new credential.") % slug)
    holdings = _holdings(known, workspaces, grants, groups)
    desired = frozenset().union(
        *(acls_for(f"User:{name}", holdings[slug]) for slug in workspaces for name in principals[slug])
    )
    concerned = (
        acl for acl in scan.acls if acl.principal in owners or (acl.resource == Resource.TOPIC and acl.name in topics)
    )
    added = sorted(_new_rights(desired - scan.acls, scan.acls, cidr=known.matches_cidr))
    return Plan(topics, users, groups, grants, desired & scan.acls, added, sorted(set(concerned) - desired), notes)


def _sole_readers(acls: list[Acl], owners: Mapping[str, str], unowned: set[str]) -> dict[str, str]:
    """A group goes to the one workspace that has an ACL on it, unless the admin says otherwise."""
    readers = defaultdict(set)
    for acl in acls:
        if acl.resource == Resource.GROUP and acl.allow and not acl.prefixed and acl.name in unowned:
            readers[acl.name].add(owners[acl.principal])
    return {name: slugs.pop() for name, slugs in sorted(readers.items()) if len(slugs) == 1}


def _require_groups_assigned(existing: list[str], assigned: Mapping[str, str], workspaces: set[str]) -> None:
    for name in existing:
        if name not in assigned and (head := GroupClaim.head_of(name)) in workspaces:
            message = _("The prefix of %(slug)s would cover the group “%(name)s”. Assign that group to its owner.")
            raise invalid("groups", message % {"slug": head, "name": name})


def _grants_from(
    acls: list[Acl], owners: Mapping[str, str], managed: Mapping[str, str], known: Known
) -> Iterator[NewGrant]:
    places: dict[tuple[str, str], dict[int, set[str]]] = defaultdict(
        lambda: {Operation.READ: set(), Operation.WRITE: set()}
    )
    for acl in acls:
        literal = acl.resource == Resource.TOPIC and acl.allow and not acl.prefixed and acl.name in managed
        if (
            literal
            and acl.operation in (Operation.READ, Operation.WRITE)
            and (entry := _entry(acl.host, known.matches_cidr))
        ):
            places[acl.name, owners[acl.principal]][acl.operation].add(entry)
    for (topic, slug), found in sorted(places.items()):
        reads, writes = ({"*"} if "*" in entries else entries for entries in found.values())
        parts = {Permission.BOTH: reads} if reads == writes else {Permission.CONSUME: reads, Permission.PRODUCE: writes}
        for permission, entries in parts.items():
            terms = Terms(permission.value, sorted(entries - {"*"}), [])
            if entries and not any(held.covers(terms) for held in known.grants.get((topic, slug), ())):
                yield NewGrant(topic, slug, terms)


def _entry(host: str, cidr: bool) -> str | None:
    """The IP list entry that yields exactly this host, if there is one."""
    if host == "*":
        return host
    try:
        network = ip_network(host)
    except ValueError:
        return None
    entry = str(network.network_address if network.num_addresses == 1 else network)
    return entry if (cidr or "/" not in entry) and ip_lists.hosts((entry,), cidr=True) == (host,) else None


def _own_grants(
    scan: Scan, topics: Mapping[str, str], grants: list[NewGrant], with_users: set[str]
) -> tuple[list[NewGrant], list[str]]:
    """An owner with no right on its topic gets both, unless a first ACL might shut everybody else out."""
    granted = {(grant.topic, grant.workspace) for grant in grants}
    lacking = {name: slug for name, slug in topics.items() if (name, slug) not in granted}
    risky: set[str] = set()
    if scan.may_allow_everyone:
        guarded = {acl.name for acl in scan.acls if acl.resource == Resource.TOPIC and not acl.prefixed}
        risky = {name for name, slug in lacking.items() if name not in guarded and slug in with_users}
    note = _(
        "The brokers set allow.everyone.if.no.acl.found, so a topic's first ACL may shut other clients out. "
        "No right is added on: %s."
    )
    own = [
        NewGrant(name, slug, Terms(Permission.BOTH.value, [], []))
        for name, slug in lacking.items()
        if name not in risky
    ]
    return own, [note % ", ".join(sorted(risky))] if risky else []


def _holdings(
    known: Known, workspaces: set[str], grants: list[NewGrant], groups: Mapping[str, str]
) -> dict[str, Holdings]:
    holdings = {}
    for slug in workspaces:
        _prefix, *lists = known.holdings.get(slug) or Holdings("", [], [], [], [])
        holdings[slug] = Holdings(f"{slug}.", *map(list, lists))  # type: ignore[arg-type]
    for topic, slug, terms in grants:
        allows, hosts = Permission(terms.permission), ip_lists.hosts(tuple(terms.ips), cidr=known.matches_cidr)
        holdings[slug].rights.append(Right(topic, allows.produces, allows.consumes, hosts))
    for name, slug in groups.items():
        holdings[slug].groups.append(name)
        if (head := GroupClaim.head_of(name)) in holdings and head != slug:
            holdings[head].ceded.append(name)
    return holdings


def _new_rights(additions: Iterable[Acl], existing: Iterable[Acl], *, cidr: bool) -> Iterator[Acl]:
    """Leaves out what a wider ACL allows already. Refuses to deny what one allows now."""
    wide: dict[str, list[Acl]] = defaultdict(list)
    by_name: dict[tuple[str, str], list[Acl]] = defaultdict(list)
    for acl in existing:
        (wide[acl.principal] if acl.prefixed or acl.name == "*" else by_name[acl.principal, acl.name]).append(acl)
    for acl in additions:
        holders = (acl.principal, EVERYONE)
        candidates = [
            each for who in holders for each in (*wide[who], *(() if acl.prefixed else by_name[who, acl.name]))
        ]
        attempt = Attempt(acl.principal, acl.resource, acl.name, acl.operation if acl.allow else Operation.READ)
        allowing = answer(candidates, attempt, cidr=cidr).allowing
        if not acl.allow and allowing:
            message = _("%(user)s can use the group “%(name)s” now, and would lose it to another workspace.")
            raise invalid("groups", message % {"user": acl.principal, "name": acl.name})
        if not any(each.host in ("*", acl.host) for each in allowing):
            yield acl
