"""Why a client is let in or refused, going by the ACLs that Kafka has now, whoever made them."""

from collections.abc import Set
from ipaddress import ip_address
from typing import NamedTuple

from django.core.exceptions import PermissionDenied
from django.db.models import Q
from django.utils.translation import gettext as _

from topics import ip_lists
from topics.kafka import acls
from topics.kafka.authorizer import EVERYONE, Answer, Attempt, answer
from topics.kafka.values import Acl, Operation, Resource
from topics.models import Cluster, Credential, Grant, Permission, Stop, Sync, Topic
from topics.services import rules
from topics.services.credentials import pick_cluster
from topics.services.effects import Revocation, acl_changes
from topics.services.reading import if_reachable, reading
from topics.sync import ledger as ledgers
from topics.sync import loopholes
from topics.sync.stops import ledger_of
from workspaces.errors import invalid
from workspaces.models import User, Workspace
from workspaces.signals import impact_of
from workspaces.text import tidy
from workspaces.writes import reload


class Finding(NamedTuple):
    allowed: bool
    subject: str
    reason: str
    unmanaged: list[str]  # the ACLs that decide it, and that the portal doesn't manage


class Diagnosis(NamedTuple):
    cluster: Cluster
    topic_name: str
    topic: Topic | None  # if the portal manages it, and the asker may see it
    findings: list[Finding]
    grants: list[Grant]  # those that allow it

    @property
    def allowed(self) -> bool:
        return all(finding.allowed for finding in self.findings)


def diagnose(
    *,
    actor: User,
    workspace: Workspace,
    topic: str,
    action: str,
    cluster: Cluster | None = None,
    group: str = "",
    transactional_id: str = "",
    address: str = "",
) -> Diagnosis:
    workspace = reload(actor, workspace)
    if not workspace.is_overseen_by(actor):
        raise PermissionDenied(_("Only a member of the workspace may do this."))
    cluster, name, origin = pick_cluster(actor, workspace, cluster), tidy(topic), _address(address)
    rules.check_spelling(name, "topic")
    known = (
        Topic.objects.for_user(actor).current().filter(cluster=cluster, name=name).select_related("workspace").last()
    )
    credentials = list(workspace.credentials.filter(cluster=cluster, state=Credential.State.READY))
    if not credentials:
        lacking = Finding(False, _("Log in"), _("The workspace has no working credential on this cluster."), [])
        return Diagnosis(cluster, name, known, [lacking], [])
    with reading(cluster) as wire:
        found = acls.read(wire, [EVERYONE, *(each.principal for each in credentials)]).anywhere
    held = workspace.grants.standing().filter(cluster=cluster, topic__name=name)
    ours = ledgers.load(credentials).keys() | ledger_of(cluster)
    what = Stop.What.WRITES if action == Permission.PRODUCE else Stop.What.READS
    stops = Stop.objects.for_user(actor).standing().filter(Q(topic=None) | Q(topic=known), cluster=cluster, what=what)
    judge = _Judge(cluster, workspace, origin, found, ours, list(held), action, list(stops))
    findings = [
        finding._replace(subject=f"{each}: {finding.subject}") if len(credentials) > 1 else finding
        for each in credentials
        for finding in judge.findings(each.principal, name, group.strip(), transactional_id.strip())
    ]
    return Diagnosis(cluster, name, known, findings, [each for each in judge.fitting() if each.sync == Sync.LIVE])


def _address(typed: str) -> str | None:
    try:
        parsed = ip_address(tidy(typed)) if tidy(typed) else None
    except ValueError:
        raise invalid("address", _("Give one IP address, as the broker sees the client.")) from None
    return None if parsed is None else str(getattr(parsed, "ipv4_mapped", None) or parsed).partition("%")[0]


class _Judge(NamedTuple):
    cluster: Cluster
    workspace: Workspace
    address: str | None
    found: Set[Acl]
    ours: Set[Acl]
    grants: list[Grant]
    action: str
    stops: list[Stop]

    def fitting(self) -> list[Grant]:
        place = [self.address] if self.address else None
        return [g for g in self.grants if g.allows.covers(self.action) and ip_lists.covers(g.ips, place or g.ips)]

    def findings(self, principal: str, topic: str, group: str, transactional_id: str) -> list[Finding]:
        def ask(resource: int, name: str, operation: int) -> Answer:
            attempt = Attempt(principal, resource, name, operation, self.address)
            return answer(self.found, attempt, cidr=self.cluster.matches_cidr)

        prefix = self.workspace.prefix
        if self.action == Permission.PRODUCE:
            found = [self._on_topic(_("Write to %s") % topic, ask(Resource.TOPIC, topic, Operation.WRITE))]
            if transactional_id:
                lack = _("It must start with “%s”, and goes with a grant to produce from this address.") % prefix
                verdict = ask(Resource.TRANSACTIONAL_ID, transactional_id, Operation.WRITE)
                found.append(self._finding(_("Use the transactional ID %s") % transactional_id, verdict, lack))
            return found
        found = [self._on_topic(_("Read %s") % topic, ask(Resource.TOPIC, topic, Operation.READ))]
        if group:
            lack = _("It must start with “%s” or be named in a grant to consume from this address.") % prefix
            found.append(
                self._finding(_("Join the group %s") % group, ask(Resource.GROUP, group, Operation.READ), lack)
            )
        return found

    def _on_topic(self, subject: str, verdict: Answer) -> Finding:
        if any(acl.principal == EVERYONE and acl in self.ours for acl in verdict.denying):
            return self._stopped(subject, verdict)
        finding = self._finding(subject, verdict, self._lack())
        if not (finding.allowed and (grants := self.fitting())):
            return finding
        reasons = [_("Grant %(id)d (%(kind)s) allows it.") % {"id": g.pk, "kind": g.get_kind_display()} for g in grants]
        if self.address is None and all(grant.ips for grant in grants):
            reasons.append(_("Only from: %s.") % ", ".join(entry for grant in grants for entry in grant.ips))
        return finding._replace(reason=" ".join(reasons))

    def _stopped(self, subject: str, verdict: Answer) -> Finding:
        """One who has no right on the topic is told that, since resuming would change nothing for them."""
        others = [acl for acl in verdict.denying if acl not in self.ours]
        if not verdict.allowing:
            return self._finding(subject, Answer([], others), self._lack())
        reason = " ".join(stop.explanation for stop in self.stops) or _("A platform admin has stopped this for now.")
        return Finding(False, subject, reason, list(map(str, others)))

    def _lack(self) -> str:
        if fitting := self.fitting():
            if fitting[0].sync == Sync.LIVE:
                return _("A grant allows it, but its ACL was removed by hand. The next sweep puts it back.")
            return _("A grant allows it, but is not live yet. %s") % fitting[0].sync_error
        if listed := [entry for grant in self.grants if grant.allows.covers(self.action) for entry in grant.ips]:
            return _("%(address)s is not in the grant's IP list: %(list)s.") % {
                "address": self.address,
                "list": ", ".join(listed),
            }
        if self.grants:
            return _("The workspace's grant is only for: %s.") % self.grants[0].get_permission_display()
        return _("The workspace has no grant on this topic.")

    def _finding(self, subject: str, verdict: Answer, lack: str) -> Finding:
        deciding = verdict.denying or verdict.allowing
        unmanaged = [str(acl) for acl in deciding if acl not in self.ours]
        if verdict.denying:
            reason = (
                _("An ACL that the portal doesn't manage denies it.")
                if unmanaged
                else _("It belongs to another workspace.")
            )
        elif not verdict.allowing:
            reason = lack
        elif len(unmanaged) == len(deciding):
            reason = _("Only an ACL that the portal doesn't manage allows it.")
        else:
            reason = _("The workspace's own ACL allows it: %s") % str(next(acl for acl in deciding if acl in self.ours))
        return Finding(verdict.allowed, subject, reason, unmanaged)


def revocation_impact(grant: Grant) -> list[str]:
    """What would still let the workspace in once the grant has ended."""
    others = grant.topic.grants.standing().filter(workspace=grant.workspace_id).exclude(pk=grant.pk)
    lines = [
        _("It keeps another grant (%(kind)s): %(permission)s.")
        % {"kind": g.get_kind_display(), "permission": g.get_permission_display()}
        for g in others
    ]
    credentials = list(grant.workspace.credentials.filter(cluster=grant.cluster_id))
    principals = [EVERYONE, *(each.principal for each in credentials)]
    found = if_reachable(grant.cluster, lambda wire: acls.read(wire, principals).anywhere) or frozenset()
    foreign = loopholes.find(grant.cluster, grant, credentials, list(found - ledgers.load(credentials).keys()))
    lines += [_("An ACL that the portal doesn't manage will still let it in: %s") % acl for acl in foreign]
    lines = lines or [_("Kafka refuses the clients of %s within a moment.") % grant.workspace]
    return [
        *lines,
        *impact_of(Revocation(Grant.objects.filter(pk=grant.pk))),
        *acl_changes(grant.topic, grant.workspace, lost=grant),
    ]
