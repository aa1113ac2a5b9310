"""Writing an adoption's rows, in bulk. The worker then reads everything back from Kafka, as for any change."""

from collections.abc import Mapping

from topics.adoption.planner import Plan
from topics.adoption.survey import Scan
from topics.models import Adoption, Credential, Grant, GroupClaim, Sync, Topic
from topics.models.topic import USABLE
from topics.services.credentials import ensure_credential, touch_credentials
from topics.sync import ledger as ledgers
from workspaces.models import AuditEntry, Workspace
from workspaces.writes import entry, record, snapshot


def write_rows(
    adoption: Adoption,
    plan: Plan,
    scan: Scan,
    configs: Mapping[str, dict[str, str]],
    workspaces: Mapping[str, Workspace],
) -> None:
    actor, cluster = adoption.actor, adoption.cluster
    topics = Topic.objects.bulk_create(
        Topic(
            workspace=workspaces[slug],
            cluster=cluster,
            adoption=adoption,
            name=name,
            name_key=Topic.key_of(name),
            state=Topic.State.ACTIVE,
            kafka_id=scan.topics[name].id,
            partitions=scan.topics[name].partitions,
            replicas=scan.topics[name].replicas,
            config=configs[name],
        )
        for name, slug in plan.topics.items()
    )
    _write_users(adoption, plan, workspaces)
    _write_groups(adoption, plan, workspaces)
    grants = _write_grants(adoption, plan, workspaces)
    AuditEntry.objects.bulk_create(
        [
            entry(actor, "topic.adopted", each, {}, snapshot(each, "partitions", "replicas", "config"), "")
            for each in topics
        ]
        + [entry(actor, "grant.adopted", each, {}, snapshot(each, "kind", "permission", "ips"), "") for each in grants]
    )
    for slug in set(plan.topics.values()):
        ensure_credential(actor, workspaces[slug], cluster)
    for workspace in workspaces.values():
        workspace.grants.filter(cluster=cluster, sync=Sync.FAILED).touch()
        touch_credentials(cluster, workspace)


def _write_users(adoption: Adoption, plan: Plan, workspaces: Mapping[str, Workspace]) -> None:
    cluster = adoption.cluster
    # A credential that was refused because of what is now adopted has nothing on Kafka, and makes way.
    refused = cluster.credentials.filter(state=Credential.State.REFUSED)
    bereft = [
        each.workspace
        for each in refused.filter(username__in=plan.users) | refused.filter(workspace__in=workspaces.values())
    ]
    refused.filter(workspace__in=bereft).delete()
    adopted = Credential.objects.bulk_create(
        Credential(
            workspace=workspaces[slug],
            cluster=cluster,
            username=name,
            origin=Credential.Origin.ADOPTED,
            state=Credential.State.READY,
        )
        for name, slug in plan.users.items()
    )
    ledgers.save(adopted, dict.fromkeys(plan.taken_over, ledgers.PRESENT))
    for credential in adopted:
        record(adoption.actor, "credential.adopted", credential, after={"cluster": cluster.slug})
    for workspace in bereft:
        ensure_credential(adoption.actor, workspace, cluster)


def _write_groups(adoption: Adoption, plan: Plan, workspaces: Mapping[str, Workspace]) -> None:
    cluster = adoption.cluster
    cluster.group_claims.filter(verified=False, name__in=plan.groups).delete()
    GroupClaim.objects.bulk_create(
        GroupClaim(
            cluster=cluster,
            workspace=workspaces[slug],
            name=name,
            head=GroupClaim.head_of(name),
            verified=True,
            adopted=True,
        )
        for name, slug in plan.groups.items()
    )
    for slug, workspace in workspaces.items():
        if names := [name for name, owner in plan.groups.items() if owner == slug]:
            record(
                adoption.actor, "workspace.groups_adopted", workspace, after={"cluster": cluster.slug, "groups": names}
            )


def _write_grants(adoption: Adoption, plan: Plan, workspaces: Mapping[str, Workspace]) -> list[Grant]:
    cluster = adoption.cluster
    topics = {topic.name: topic for topic in cluster.topics.filter(state__in=USABLE).select_related("workspace")}
    return Grant.objects.bulk_create(
        Grant(
            topic=topics[name],
            workspace=workspaces[slug],
            cluster=cluster,
            kind=Grant.Kind.OWN if topics[name].workspace.slug == slug else Grant.Kind.SHARE,
            **terms._asdict(),
        )
        for name, slug, terms in plan.grants
    )
