"""What the models of every app share."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Self

from django.conf import settings
from django.core.validators import RegexValidator
from django.db import models
from django.http import Http404
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from workspaces.models import lookups  # noqa: F401 - it registers `among`
from workspaces.rights import Right

if TYPE_CHECKING:
    from workspaces.models import AuditScope, User

MAX_DESCRIPTION = 4000
MAX_COMMENT = 1000


class ScopedQuerySet[M: models.Model](models.QuerySet[M]):
    administered_is_visible = False  # `visible_to` holds all of `administered_by`, so one of them is enough to ask

    def for_user(self, user: User) -> Self:
        """All that the user may see. Every read starts here."""
        return self if user.rights.sees_all else self.filter(self.visible_to(user))

    def for_admin(self, user: User) -> Self:
        """The part of `for_user` that the user's roles in the admin are responsible for."""
        visible = self if self.administered_is_visible else self.for_user(user)
        return visible if user.rights.sees_all else visible.filter(self.administered_by(user))

    def visible_to(self, user: User) -> models.Q:
        raise NotImplementedError

    def administered_by(self, user: User) -> models.Q:
        return models.Q(pk__in=[])

    def any_of(self, *ways: models.Q | models.QuerySet[Any, Any]) -> models.Q:
        """Like OR, but each way uses its own index. An OR across tables reads every row. A way can also list IDs."""
        rows = self.model._base_manager.order_by()
        ids = [rows.filter(way).values("pk") if isinstance(way, models.Q) else way for way in ways]
        return models.Q(pk__among=ids[0].union(*ids[1:], all=True)) if ids else models.Q(pk__in=[])

    def fetch(self, user: User, **lookup: Any) -> M:
        """The object, or the same 404 whether it is hidden or missing."""
        try:
            return self.for_user(user).get(**lookup)
        except self.model.DoesNotExist:  # type: ignore[attr-defined]
            raise not_found() from None


def not_found() -> Http404:
    return Http404(gettext("Not found."))


class Scoped(models.Model):
    """A model that is read through `for_user`, and whose changes are audited."""

    created_at = models.DateTimeField(_("created"), default=timezone.now, editable=False)

    class Meta:
        abstract = True

    def audit_scope(self) -> AuditScope:
        """Whose part of the audit trail its changes belong to."""
        raise NotImplementedError


class Named(Scoped):
    """Addressed by an ID that never changes."""

    slug = models.CharField(
        _("ID"),
        max_length=63,
        unique=True,
        validators=[
            RegexValidator(
                r"\A[a-z0-9][a-z0-9_-]*\Z",
                _("Use lower-case letters, digits, “-” and “_”, and start with a letter or digit."),
            )
        ],
        error_messages={"unique": _("This ID is taken.")},
    )
    name = models.CharField(_("name"), max_length=120)
    description = models.CharField(_("description"), max_length=MAX_DESCRIPTION, blank=True)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.slug


class Member(models.Model):
    """A user's one role in a `scope`. `services.roles` keeps the matching role group in step."""

    RIGHTS: ClassVar[Mapping[str, tuple[Right, ...]]]
    scope: Any
    role: Any
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="%(class)s_roles")

    class Meta:
        abstract = True
        ordering = ["user__username"]
        constraints = [models.UniqueConstraint(fields=["scope", "user"], name="one_role_per_%(class)s")]

    def __str__(self) -> str:
        return f"{self.user}: {self.role}"
