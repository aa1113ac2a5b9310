"""What can go wrong, in terms that the layers above can explain to a person."""

from enum import StrEnum

from kafka import errors


class Problem(StrEnum):
    UNKNOWN_HOST = "unknown_host"
    NO_CONNECTION = "no_connection"
    TIMEOUT = "timeout"
    HUNG_UP = "hung_up"
    BAD_CERTIFICATE = "bad_certificate"
    NO_TLS = "no_tls"
    NO_SASL = "no_sasl"
    BAD_MECHANISM = "bad_mechanism"
    BAD_LOGIN = "bad_login"
    WRONG_CLUSTER = "wrong_cluster"
    BAD_ADVERTISED = "bad_advertised"
    READ_ONLY = "read_only"
    BUSY = "busy"
    MOVING = "moving"
    NO_AUTHORIZER = "no_authorizer"
    NOT_ALLOWED = "not_allowed"
    EXISTS = "exists"
    BAD_NAME = "bad_name"
    BAD_REPLICAS = "bad_replicas"
    BAD_PARTITIONS = "bad_partitions"
    BAD_CONFIG = "bad_config"
    NO_REGISTRY = "no_registry"
    REFUSED = "refused"


class KafkaError(Exception):
    """Kafka answered, and the answer was no. `detail` never holds a secret."""

    def __init__(self, problem: Problem, detail: str = "") -> None:
        super().__init__(f"{problem}: {detail}")
        self.problem = problem
        self.detail = detail


class UnavailableError(KafkaError):
    """There was no usable answer. It says nothing about the item asked for, so try again later."""


_PROBLEMS = {
    errors.SecurityDisabledError: Problem.NO_AUTHORIZER,
    errors.ClusterAuthorizationFailedError: Problem.NOT_ALLOWED,
    errors.TopicAuthorizationFailedError: Problem.NOT_ALLOWED,
    errors.GroupAuthorizationFailedError: Problem.NOT_ALLOWED,
    errors.TopicAlreadyExistsError: Problem.EXISTS,
    errors.InvalidTopicError: Problem.BAD_NAME,
    errors.InvalidReplicationFactorError: Problem.BAD_REPLICAS,
    errors.InvalidPartitionsError: Problem.BAD_PARTITIONS,
    errors.InvalidConfigurationError: Problem.BAD_CONFIG,
}


def error_for(code: int, message: str | None = None) -> KafkaError:
    kind = errors.for_code(code)
    detail = message or kind.message
    if kind.retriable:
        return UnavailableError(Problem.BUSY, detail)
    return KafkaError(_PROBLEMS.get(kind, Problem.REFUSED), detail)


def check(code: int, message: str | None = None) -> None:
    if code:
        raise error_for(code, message)
