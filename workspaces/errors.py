"""How a service says no. The admin, the pages and the API each translate these, and nothing else.

`Http404`: missing or hidden. `PermissionDenied`: visible, but not the actor's to change.
`ValidationError`: bad input, by field. `ConflictError`: the object's state doesn't allow it.
"""

from django.core.exceptions import ValidationError
from django_stubs_ext import StrOrPromise


class ConflictError(Exception):
    pass


class UnavailableError(Exception):
    """A read needed Kafka, which did not answer."""


def invalid(field: str, message: StrOrPromise) -> ValidationError:
    return ValidationError({field: [message]})
