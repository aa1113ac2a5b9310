"""The ACLs that the database asks for."""

from collections import defaultdict
from collections.abc import Sequence

from topics.kafka.values import Acl
from topics.models import Cluster, Credential, Grant, Permission
from topics.sync.plan import Right, acls_for

_EVERY_WORKSPACE = 500  # past this many, reading the whole cluster's grants beats listing IDs


def desired_acls(cluster: Cluster, credentials: Sequence[Credential]) -> frozenset[Acl]:
    grants = Grant.objects.in_force().filter(topic__cluster=cluster)
    if len(credentials) < _EVERY_WORKSPACE:
        grants = grants.filter(workspace__in={credential.workspace_id for credential in credentials})
    rights = defaultdict(list)
    for workspace_id, topic, permission in grants.values_list("workspace", "topic__name", "permission"):
        rights[workspace_id].append(Right(topic, permission != Permission.CONSUME, permission != Permission.PRODUCE))
    return frozenset().union(
        *(acls_for(each.principal, each.workspace.prefix, rights[each.workspace_id]) for each in credentials)
    )
