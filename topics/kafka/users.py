"""SCRAM users, and what a login with one shows."""

import hashlib
import os
from collections.abc import Collection, Mapping
from typing import Any
from uuid import uuid4

from kafka import errors
from kafka.protocol.admin import AlterUserScramCredentialsRequest, DescribeUserScramCredentialsRequest
from kafka.protocol.metadata import MetadataRequest

from topics.kafka.errors import KafkaError, Problem, UnavailableError, check, error_for
from topics.kafka.values import Login
from topics.kafka.wire import Wire

# Not a number that any tool picks, so a password set by hand shows in a listing, without a login.
_ITERATIONS = 4099
_HASHES = {1: "sha256", 2: "sha512"}

Shape = Mapping[int, int]  # iterations by mechanism: all that Kafka tells about a user
OUR_SHAPE: Shape = dict.fromkeys(_HASHES, _ITERATIONS)


def read_all(wire: Wire) -> dict[str, Shape]:
    return _parse(wire.ask(DescribeUserScramCredentialsRequest, users=None))


def read(wire: Wire, names: Collection[str]) -> list[dict[str, Shape]]:
    """Those of the users that exist, as each broker sees them."""
    responses = wire.ask_reachable(DescribeUserScramCredentialsRequest, users=[(name,) for name in names])
    return [_parse(response) for response in responses]


def put(wire: Wire, passwords: Mapping[str, str]) -> dict[str, KafkaError]:
    """Set each password, for both mechanisms, replacing what is there. Gives the failures."""
    failures: dict[str, KafkaError] = {}
    # A request may name a user only once. The mechanism that the portal can log in with goes first.
    for mechanism in sorted(_HASHES, reverse=wire.login.mechanism == "SCRAM-SHA-512"):
        digest, upsertions = _HASHES[mechanism], []
        for name, password in passwords.items():
            salt = os.urandom(24)
            salted = hashlib.pbkdf2_hmac(digest, password.encode(), salt, _ITERATIONS)
            upsertions.append((name, mechanism, _ITERATIONS, salt, salted))
        failures |= _alter(wire, upsertions=upsertions, deletions=[])
    return failures


def delete(wire: Wire, names: Collection[str]) -> dict[str, KafkaError]:
    """Gives the failures. A user that is absent already is a success."""
    failures: dict[str, KafkaError] = {}
    for mechanism in _HASHES:
        failures |= _alter(wire, upsertions=[], deletions=[(name, mechanism) for name in names])
    return failures


def is_confined(login: Login) -> bool | None:
    """Whether Kafka holds this user to its ACLs; None if the password is not accepted.

    Asked about a topic that doesn't exist, Kafka tells an ordinary user "not authorized", and anyone who
    bypasses ACLs "unknown topic".
    """
    probe = MetadataRequest.MetadataRequestTopic(name=f"__topicmarket-probe-{uuid4()}")
    try:
        with Wire(login) as wire:
            response = wire.ask(MetadataRequest, topics=[probe], allow_auto_topic_creation=False)
    except UnavailableError as error:
        if error.problem == Problem.BAD_LOGIN:
            return None
        raise
    return bool(response.topics[0].error_code == errors.TopicAuthorizationFailedError.errno)


def _alter(wire: Wire, *, upsertions: list[Any], deletions: list[Any]) -> dict[str, KafkaError]:
    if not upsertions and not deletions:
        return {}
    response = wire.ask(AlterUserScramCredentialsRequest, upsertions=upsertions, deletions=deletions)
    return {
        result.user: error_for(result.error_code, result.error_message)
        for result in response.results
        if result.error_code not in (0, errors.ResourceNotFoundError.errno)
    }


def _parse(response: Any) -> dict[str, Shape]:
    check(response.error_code, response.error_message)
    found: dict[str, Shape] = {}
    for result in response.results:
        if result.error_code != errors.ResourceNotFoundError.errno:
            check(result.error_code, result.error_message)
            found[result.user] = {info.mechanism: info.iterations for info in result.credential_infos}
    return found
