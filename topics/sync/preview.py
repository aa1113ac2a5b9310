"""What the workers would write to a cluster now. It is what an observe-only cluster is spared."""

from django.utils.translation import gettext as _

from topics.kafka import acls, quotas
from topics.kafka.values import AclView
from topics.kafka.wire import Wire
from topics.models import ApplicationPrefix, Cluster, Credential, Sync, Topic
from topics.sync import ledger as ledgers
from topics.sync.desired import desired_acls, desired_quotas, load_names
from topics.sync.plan import plan, quota_changes
from topics.sync.stops import differences
from topics.sync.upkeep import config_changes


def pending_writes(wire: Wire, cluster: Cluster) -> list[str]:
    credentials = list(cluster.credentials.select_related("workspace"))
    lines = [line for each in credentials if each.sync != Sync.LIVE for line in _for_credential(each)]
    unsettled = cluster.topics.current().exclude(sync=Sync.LIVE)
    lines += [line for topic in unsettled for line in _for_topic(topic)]
    return lines + _for_access(wire, cluster, credentials)


def _for_credential(credential: Credential) -> list[str]:
    if credential.state == Credential.State.NEW:
        return [_("Create the user %s") % credential]
    if credential.state == Credential.State.RETIRING and credential.origin != Credential.Origin.EXTERNAL:
        return [_("Remove the user %s") % credential]
    return [_("Set the password of %s again") % credential] if credential.suspect else []


def _for_topic(topic: Topic) -> list[str]:
    facts = {"name": topic.name, "partitions": topic.partitions}
    if topic.state == Topic.State.CREATING:
        return [_("Create the topic %(name)s with %(partitions)d partitions") % facts]
    if topic.state == Topic.State.DELETING:
        return [_("Delete the topic %(name)s") % facts]
    lines = [_("Expand %(name)s to %(partitions)d partitions") % facts] if topic.expanding else []
    for key, value in config_changes(topic).items():
        wording = _("Remove %(key)s from %(name)s") if value is None else _("Set %(key)s to %(value)s on %(name)s")
        lines.append(wording % (facts | {"key": key, "value": value}))
    return lines


def _for_access(wire: Wire, cluster: Cluster, credentials: list[Credential]) -> list[str]:
    """As it will be once the new credentials, topics and names have been made and checked."""
    for credential in credentials:
        if credential.state == Credential.State.NEW:
            credential.prove()  # in memory only
    names = load_names(cluster, credentials)
    for claim in names.claims:
        claim.verified = True
    for prefix in names.prefixes:
        prefix.state = ApplicationPrefix.State.ACTIVE
    found = acls.read_all(wire)
    desired = desired_acls(cluster, credentials, names, ahead=True)
    changes = plan(desired, AclView(found, found), ledgers.load(credentials).keys())
    denials = differences(cluster, AclView(found, found))
    lines = [_("Add the ACL %s") % str(acl) for acl in sorted(changes.add | denials.add)]
    lines += [_("Remove the ACL %s") % str(acl) for acl in sorted(changes.remove | denials.remove)]
    wanted, rates = desired_quotas(cluster, credentials), quotas.read_all(wire)
    for each in credentials:
        for key, rate in quota_changes(wanted[each.username], rates.get(each.username, {}), each.quota).items():
            wording = _("Remove %(key)s from %(name)s") if rate is None else _("Set %(key)s to %(value)s on %(name)s")
            lines.append(wording % {"name": each, "key": key, "value": rate})
    return lines
