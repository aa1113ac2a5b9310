from topics.models.cluster import Cluster, Endpoint, Mechanism, Protocol
from topics.models.credential import Credential
from topics.models.grant import Grant, Permission
from topics.models.synced import Sync, Synced
from topics.models.topic import Topic

__all__ = [
    "Cluster",
    "Credential",
    "Endpoint",
    "Grant",
    "Mechanism",
    "Permission",
    "Protocol",
    "Sync",
    "Synced",
    "Topic",
]
