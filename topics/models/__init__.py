from topics.models.adoption import Adoption
from topics.models.claims import ApplicationPrefix, GroupClaim, Quota
from topics.models.cluster import Action, Cluster, Endpoint, Mechanism, Protocol
from topics.models.credential import Credential
from topics.models.extras import Attachment, Tag
from topics.models.grant import Grant, Permission, Terms
from topics.models.proposal import Proposal, WithRequest
from topics.models.stop import Stop
from topics.models.synced import Sync, Synced
from topics.models.topic import Topic

__all__ = [
    "Action",
    "Adoption",
    "ApplicationPrefix",
    "Attachment",
    "Cluster",
    "Credential",
    "Endpoint",
    "Grant",
    "GroupClaim",
    "Mechanism",
    "Permission",
    "Proposal",
    "Protocol",
    "Quota",
    "Stop",
    "Sync",
    "Synced",
    "Tag",
    "Terms",
    "Topic",
    "WithRequest",
]
