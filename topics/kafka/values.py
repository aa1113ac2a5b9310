"""Plain values that cross the border of this package. Importing them loads no Kafka client."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple
from uuid import UUID


def is_internal(topic: str) -> bool:
    """Whether it is named as Kafka's own topics are."""
    return topic.startswith("__")


@dataclass(frozen=True)
class Login:
    addresses: tuple[str, ...]
    tls: bool
    mechanism: str  # empty for a client certificate, which `password` then holds in PEM form, with its key
    username: str
    password: str = field(repr=False)
    ca_certificate: str = field(default="", repr=False)
    cluster_id: str = ""  # when set, a broker of any other cluster is refused
    read_only: bool = False


class Resource(IntEnum):
    TOPIC = 2
    GROUP = 3
    CLUSTER = 4
    TRANSACTIONAL_ID = 5
    DELEGATION_TOKEN = 6
    USER = 7


class Operation(IntEnum):
    ALL = 2
    READ = 3
    WRITE = 4
    CREATE = 5
    DELETE = 6
    ALTER = 7
    DESCRIBE = 8
    CLUSTER_ACTION = 9
    DESCRIBE_CONFIGS = 10
    ALTER_CONFIGS = 11
    IDEMPOTENT_WRITE = 12
    CREATE_TOKENS = 13
    DESCRIBE_TOKENS = 14
    TWO_PHASE_COMMIT = 15


class Acl(NamedTuple):
    """One binding. `resource` and `operation` are the protocol's numbers, named by the enums above."""

    principal: str
    resource: int
    name: str
    operation: int
    prefixed: bool = False
    host: str = "*"
    allow: bool = True

    def __str__(self) -> str:
        target = f"{Resource(self.resource).name} {self.name}{'*' if self.prefixed else ''}"
        verdict = "ALLOW" if self.allow else "DENY"
        origin = "" if self.host == "*" else f" from {self.host}"
        return f"{verdict} {self.principal} {Operation(self.operation).name} on {target}{origin}"


class AclView(NamedTuple):
    """ACLs as seen on several brokers, which lag behind a write by different amounts."""

    everywhere: frozenset[Acl]
    anywhere: frozenset[Acl]


class NewTopic(NamedTuple):
    name: str
    partitions: int
    replicas: int | None  # None takes the cluster's default
    config: Mapping[str, str]


class TopicFacts(NamedTuple):
    id: UUID
    partitions: int
    replicas: int


class Setting(NamedTuple):
    value: str | None
    source: str  # "topic", "broker", "cluster" or "default"


class ClusterFacts(NamedTuple):
    id: str
    brokers: int
    default_replicas: int
    matches_cidr: bool
    version: str


@dataclass(frozen=True)
class RegistryLogin:
    url: str
    username: str
    password: str = field(repr=False)
