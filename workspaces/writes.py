"""The recipe that every write follows: transaction, lock, reload, authorize, change, audit."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any

from django.db import connection, transaction
from django.db.models import Model
from django.utils.translation import gettext as _
from django_fsm import TransitionNotAllowed

from workspaces.errors import ConflictError
from workspaces.models import AuditEntry, Scoped, User
from workspaces.saving import insert_all, save

SYSTEM = "(system)"
_gathered: ContextVar[list[Model] | None] = ContextVar("gathered", default=None)
_postponed: ContextVar[dict[Callable[[set[int]], None], set[int]] | None] = ContextVar("postponed", default=None)


@contextmanager
def exclusive() -> Iterator[None]:
    """A transaction that no other write overlaps. Never call the network inside one.

    SQLite's IMMEDIATE mode is that already, and an advisory lock makes PostgreSQL the same. Writes take
    milliseconds, and one lock leaves no order to get wrong and no rule across rows to slip past.
    """
    outermost, before = not connection.in_atomic_block, len(_gathered.get() or ())
    try:
        with transaction.atomic():
            if outermost and connection.vendor == "postgresql":
                with connection.cursor() as cursor:
                    cursor.execute("SELECT pg_advisory_xact_lock(7401, 0)")
            yield
    except BaseException:
        del (_gathered.get() or [])[before:]
        raise


def append(rows: Iterable[Model]) -> None:
    """Insert rows that the rest of the write doesn't read, such as those of the audit trail."""
    if (gathered := _gathered.get()) is not None:
        gathered += rows
        return
    by_model: dict[Any, list[Model]] = defaultdict(list)
    for row in rows:
        by_model[type(row)].append(row)
    for own in by_model.values():
        insert_all(own)


def recount(update: Callable[[set[int]], None], pk: int) -> None:
    """Update a figure that follows from other rows, and that the rest of the write doesn't read."""
    if (postponed := _postponed.get()) is None:
        update({pk})
    else:
        postponed.setdefault(update, set()).add(pk)


@contextmanager
def gathering() -> Iterator[None]:
    """Inside a transaction: what is appended or recounted meanwhile is written at the end, a table at a time."""
    rows: list[Model] = []
    updates: dict[Callable[[set[int]], None], set[int]] = {}
    with _gathered.set(rows), _postponed.set(updates):
        yield
    append(rows)
    for update, ids in updates.items():
        update(ids)


def operation[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Run a service in an exclusive transaction, with its `actor`'s rights read afresh inside it."""

    @wraps(function)
    def run(*args: P.args, **kwargs: P.kwargs) -> R:
        with exclusive():
            if isinstance(actor := kwargs["actor"], User):
                actor.forget_rights()
            return function(*args, **kwargs)

    return run


def reload[S: Scoped](actor: User, instance: S, *related: str) -> S:
    """The object as it is now, or 404 if the actor can't see it."""
    objects: Any = instance._meta.default_manager.all()  # type: ignore[union-attr]
    return (objects.select_related(*related) if related else objects).fetch(actor, pk=instance.pk)


def record(
    actor: User | None,
    action: str,
    instance: Scoped,
    *,
    before: Mapping[str, Any] | None = None,
    after: Mapping[str, Any] | None = None,
    comment: str = "",
) -> None:
    """Write an audit row. An actor of None is the portal itself."""
    append([entry(actor, action, instance, before or {}, after or {}, comment)])


def entry(
    actor: User | None, action: str, instance: Scoped, before: Mapping[str, Any], after: Mapping[str, Any], comment: str
) -> AuditEntry:
    """An audit row that is not saved yet, for those who write many at once."""
    workspace, party, organization_id, source_id = instance.audit_scope()
    return AuditEntry(
        actor=actor.username if actor else SYSTEM,
        actor_id=actor.pk if actor else None,
        action=action,
        object_type=str(instance._meta.model_name),
        object_id=instance.pk,
        object_name=str(instance),
        workspace=workspace.slug if workspace else "",
        workspace_id=workspace.pk if workspace else None,
        organization_id=workspace.organization_id if workspace else organization_id,
        party=party.slug if party else "",
        party_id=party.pk if party else None,
        party_organization_id=party.organization_id if party else None,
        source_id=source_id,
        before=before,
        after=after,
        comment=comment,
    )


def create[S: Scoped](actor: User | None, action: str, instance: S, *fields: str) -> S:
    """Validate and save a new object, and audit the named fields."""
    instance.full_clean()
    instance.save()
    record(actor, action, instance, after=snapshot(instance, *fields))
    return instance


def edit[S: Scoped](actor: User | None, action: str, instance: S, changes: Mapping[str, Any]) -> S:
    """Validate, save and audit the fields that really change."""
    changed = [field for field, value in changes.items() if getattr(instance, field) != value]
    if changed:
        before = snapshot(instance, *changed)
        for field in changed:
            setattr(instance, field, changes[field])
        instance.full_clean()
        instance.save(update_fields=changed)
        record(actor, action, instance, before=before, after=snapshot(instance, *changed))
    return instance


def note(row: Any, **facts: object) -> None:
    """Store what was observed, with no audit row. If it is no news, nothing is written."""
    if news := {field: value for field, value in facts.items() if getattr(row, field) != value}:
        with exclusive():
            type(row).objects.filter(pk=row.pk).update(**news)
        row.refresh_from_db(fields=list(news))


def advance(
    actor: User | None,
    action: str,
    transition: Callable[[], None],
    *,
    comment: str = "",
    changes: Mapping[str, Any] | None = None,
    audited: tuple[str, ...] = (),
) -> None:
    """Make a state transition, given as a bound method. Save it with `changes`, and audit it."""
    instance = transition.__self__  # type: ignore[attr-defined]
    before = snapshot(instance, "state", *audited)
    try:
        transition()
    except TransitionNotAllowed:
        raise wrong_state(instance) from None
    for field, value in (changes or {}).items():
        setattr(instance, field, value)
    save(instance, ["state", *(changes or {})])
    record(actor, action, instance, before=before, after=snapshot(instance, "state", *audited), comment=comment)


def wrong_state(instance: Any) -> ConflictError:
    facts = {"kind": instance._meta.verbose_name, "state": str(instance.get_state_display())}
    return ConflictError(_("That can't be done now: the state of this %(kind)s is “%(state)s”.") % facts)


def snapshot(instance: Scoped, *fields: str) -> dict[str, Any]:
    values = {field: getattr(instance, field) for field in fields}
    return {field: str(value) if isinstance(value, Scoped) else value for field, value in values.items()}
