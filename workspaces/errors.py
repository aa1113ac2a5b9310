"""How a service says no. The admin, the pages and the API each translate these, and nothing else.

`Http404`: missing or hidden. `PermissionDenied`: visible, but not the actor's to change.
`ValidationError`: bad input, by field. `ConflictError`: the object's state doesn't allow it.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from django.core.exceptions import ValidationError
from django_stubs_ext import StrOrPromise


class ConflictError(Exception):
    pass


class UnavailableError(Exception):
    """A read needed Kafka, which did not answer."""


def invalid(field: str, message: StrOrPromise) -> ValidationError:
    return ValidationError({field: [message]})


class BusyError(UnavailableError):
    """A limit on how much runs at once was reached."""


@contextmanager
def blaming(field: str, place: str = "") -> Iterator[None]:
    """Put a check's refusal on a field, saying where in it if `place` is given."""
    try:
        yield
    except ValidationError as error:
        raise invalid(field, f"{place}: {error.messages[0]}" if place else error.messages[0]) from None


def why(refusal: Exception) -> str:
    return " ".join(refusal.messages) if isinstance(refusal, ValidationError) else str(refusal)
