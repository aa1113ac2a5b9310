"""The kinds of request. The apps above register theirs; this app knows none."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django_stubs_ext import StrOrPromise

from workspaces.models import User
from workspaces.prepared import prepared
from workspaces.rights import Right

Fact = tuple[StrOrPromise, object]


class Again(NamedTuple):
    """How to ask for the same once more."""

    form: str  # the name of its URL
    target: Any
    values: dict[str, Any]


class Kind[S]:
    """A kind's subject is the row that waits for the decision. It has a one-to-one field `request`.

    `approve`, `reject` and `cancel` run inside the decision's transaction, with the actor authorized.
    """

    code: ClassVar[str]
    label: ClassVar[StrOrPromise]
    decider_right: ClassVar[Right | None] = None  # every decider holds it somewhere, so others are spared the query
    has_options: ClassVar[bool] = False
    hits_others: ClassVar[bool] = False  # so Pending Approvals sends the decider to its own page, which names them

    def find_deciders(self) -> QuerySet[Any] | None:
        """Users, annotated with the `request_id` of each request of this kind that they may decide.

        This one query gives both the queue and the right to decide. None leaves it to the platform admins.
        """
        return None

    def subjects(self) -> QuerySet[Any]:
        """With whatever the methods below need selected along."""
        raise NotImplementedError

    def facts(self, subject: S) -> list[Fact]:
        """What a decider needs to know."""
        raise NotImplementedError

    def effect(self, subject: S) -> StrOrPromise:
        """What approving changes on Kafka, in a sentence that takes no query."""
        return _("Nothing changes on Kafka.")

    def hits(self, subject: S) -> list[str]:
        """The same in full: ACLs, workspaces and running consumers."""
        return []

    def again(self, subject: S) -> Again:
        raise NotImplementedError

    def result(self, subject: S) -> Any:
        """The object that the request's page links to."""
        return subject

    def objection(self, subject: S, requester: User) -> StrOrPromise | None:
        """Why approving no longer makes sense, if it doesn't."""
        raise NotImplementedError

    def options(self, subject: S) -> dict[str, forms.Field]:
        """What a decider may choose when approving. Each has an initial value, and reaches `approve` by name."""
        return {}

    def panel(self, subject: S, user: User) -> str | None:
        """The URL of a page whose `#settings` an approved request shows the user."""
        return None

    def read_ahead(self, subjects: Sequence[S]) -> list[dict[str, Any]]:
        """When many of this kind are approved at once: what is quicker read for all, as more options for each."""
        return [{} for _subject in subjects]

    def approve(self, actor: User, subject: S, **options: Any) -> None:
        raise NotImplementedError

    def reject(self, actor: User, subject: S) -> None:
        raise NotImplementedError

    def cancel(self, actor: User | None, subject: S) -> None:
        raise NotImplementedError

    @cached_property
    def deciders(self) -> QuerySet[Any] | None:
        """Built once, because its joins take longer to build than to run. Always filter it."""
        users = self.find_deciders()
        return None if users is None else users.filter(is_active=True).order_by()

    def only_pending(self, deciders: QuerySet[Any]) -> QuerySet[Any]:
        """A kind with a long history may leave decided requests out here, which makes the queue quicker."""
        return deciders

    @cached_property
    def deciders_for(self) -> Callable[[list[int]], list[tuple[int, int, str]]]:
        """From the IDs of requests to each one's ID with the ID and name of a decider."""
        if (users := self.deciders) is None:
            return lambda _ids: []
        return prepared(lambda ids: users.filter(request_id__in=ids).values_list("request_id", "pk", "username"))

    @cached_property
    def _subjects(self) -> Callable[[list[int]], list[Any]]:
        subjects = self.subjects()
        return prepared(lambda ids: subjects.filter(request__in=ids))

    def subjects_of(self, request_ids: list[int]) -> dict[int, S]:
        return {subject.request_id: subject for subject in self._subjects(request_ids)}


KINDS: dict[str, Kind[Any]] = {}


def register[K: type[Kind[Any]]](kind: K) -> K:
    KINDS[kind.code] = kind()
    return kind
