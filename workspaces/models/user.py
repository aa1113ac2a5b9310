import hashlib
from functools import cached_property
from typing import Any, ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.models import PermissionsMixin
from django.core.validators import RegexValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from workspaces.links import path_to
from workspaces.models.audit import AuditScope
from workspaces.models.base import Scoped, ScopedQuerySet
from workspaces.prepared import prepared
from workspaces.rights import Right, Rights
from workspaces.text import folded


class UserQuerySet(ScopedQuerySet["User"]):
    def visible_to(self, user: User) -> models.Q:
        return models.Q(pk=user.pk)

    def platform_admins(self) -> UserQuerySet:
        return self.filter(is_superuser=True, is_active=True)


class _AccountManager(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> User:
        return self.get(username=folded(username or ""))


UserManager = _AccountManager.from_queryset(UserQuerySet)


@prepared
def _rights_of(user_id: int) -> models.QuerySet[Any, Any]:
    held = "groups__groupobjectpermission"
    columns = ("is_superuser", "is_auditor", f"{held}__permission__codename", f"{held}__object_pk")
    return User.objects.filter(pk=user_id, is_active=True).values_list(*columns)


class User(AbstractBaseUser, PermissionsMixin, Scoped):
    """`is_superuser` marks a platform admin."""

    USERNAME_FIELD = "username"
    EMAIL_FIELD = "email"

    username = models.CharField(
        _("user name"),
        max_length=150,
        unique=True,
        validators=[RegexValidator(r"\A\w[\w.@+-]*\Z", _("Use letters, digits and “.@+-_”, with no spaces."))],
        error_messages={"unique": _("This user name is taken.")},
    )
    name = models.CharField(_("full name"), max_length=150, blank=True)
    email = models.EmailField(_("e-mail address"), blank=True)
    is_active = models.BooleanField(_("active"), default=True)
    is_auditor = models.BooleanField(_("auditor"), default=False)

    language = models.CharField(_("language"), max_length=10, blank=True)  # blank: the browser's
    time_zone = models.CharField(_("time zone"), max_length=64, blank=True)  # blank: the portal's
    muted = models.JSONField(default=list, blank=True)  # kinds of notification

    deactivations = models.PositiveIntegerField(default=0)

    objects: ClassVar = UserManager()

    class Meta:
        verbose_name = _("user")
        verbose_name_plural = _("users")

    @cached_property
    def rights(self) -> Rights:
        return Rights.from_rows(_rights_of(self.pk))

    def get_session_auth_hash(self) -> str:
        """A deactivation ends sessions for good, also if the user is made active again."""
        return f"{super().get_session_auth_hash()}{self.deactivations or ''}"

    def forget_rights(self) -> None:
        self.__dict__.pop("rights", None)

    @property
    def is_staff(self) -> bool:
        """The admin opens by role; there is no flag to forget."""
        rights = self.rights
        return rights.sees_all or bool(rights.ids(Right.MANAGE_ORGANIZATION) or rights.ids(Right.MANAGE_SOURCE))

    def audit_scope(self) -> AuditScope:
        return AuditScope()


class TokenQuerySet(ScopedQuerySet["Token"]):
    def visible_to(self, user: User) -> models.Q:
        return models.Q(user=user)


class Token(models.Model):
    """An API token. Only its hash is kept."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100, blank=True)
    digest = models.CharField(max_length=64, unique=True)
    hint = models.CharField(max_length=12)
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(null=True, blank=True)

    objects = TokenQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self.name} {self.hint}…".lstrip()

    def get_absolute_url(self) -> str:
        return path_to("tokens")

    @property
    def has_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()

    @staticmethod
    def digest_of(secret: str) -> str:
        return hashlib.sha256(secret.encode()).hexdigest()
