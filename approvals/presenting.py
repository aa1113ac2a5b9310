"""Requests with what a reader needs beside them, in a fixed number of queries."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from approvals.deciders import by_kind, deciders_of
from approvals.kinds import KINDS, Fact
from approvals.models import Request

RELATED = ("requester", "workspace", "decided_by")


class Presented(NamedTuple):
    request: Request
    subject: Any
    facts: list[Fact]
    deciders: list[str]

    @property
    def effect(self) -> str:
        return str(self.request.handler.effect(self.subject))

    def effects(self) -> list[str]:
        """What approving it would do. This takes queries, so it is not for lists."""
        return [self.effect, *self.request.handler.hits(self.subject)] if self.request.is_pending else []


def present(requests: Sequence[Request]) -> list[Presented]:
    deciders = deciders_of([request for request in requests if request.is_pending])
    subjects: dict[int, Any] = {}
    for code, ids in by_kind(requests).items():
        subjects |= KINDS[code].subjects_of(ids)
    return [
        Presented(
            request,
            subjects[request.pk],
            request.handler.facts(subjects[request.pk]),
            sorted(deciders.get(request.pk, {}).values()),
        )
        for request in requests
    ]
