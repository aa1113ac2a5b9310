from typing import Self

from django.db import models
from django.utils.translation import gettext_lazy as _
from django_fsm import FSMField, transition

from topics.models.cluster import Cluster
from topics.models.synced import Synced, SyncedQuerySet
from workspaces.links import path_to
from workspaces.models import AuditScope, User, Workspace
from workspaces.models.workspace import managed, overseen


class CredentialQuerySet(SyncedQuerySet["Credential"]):
    def visible_to(self, user: User) -> models.Q:
        return overseen(user, "workspace")

    def administered_by(self, user: User) -> models.Q:
        return managed(user, "workspace")

    def current(self) -> Self:
        return self.exclude(state__in=[Credential.State.RETIRING, Credential.State.RETIRED])

    def working(self) -> Self:
        return self.filter(state=Credential.State.READY, was_live=True)

    def logins(self) -> Self:
        """The working ones whose password the portal knows."""
        return self.working().filter(origin=Credential.Origin.PORTAL)


class Credential(Synced):
    """A Kafka principal of one workspace on one cluster."""

    class State(models.TextChoices):
        NEW = "new", _("Being created")
        READY = "ready", _("Ready")
        REFUSED = "refused", _("Refused")
        RETIRING = "retiring", _("Being retired")
        RETIRED = "retired", _("Retired")

    class Origin(models.TextChoices):
        PORTAL = "portal", _("Made by the portal")
        ADOPTED = "adopted", _("Adopted")
        EXTERNAL = "external", _("Made elsewhere")

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="credentials", verbose_name=_("workspace"))
    cluster = models.ForeignKey(Cluster, models.PROTECT, related_name="credentials", verbose_name=_("cluster"))
    username = models.CharField(_("Kafka user"), max_length=255)
    origin = models.CharField(_("origin"), max_length=16, choices=Origin, default=Origin.PORTAL)
    sealed_password = models.TextField(editable=False, blank=True)  # only of one that the portal made
    retire_at = models.DateTimeField(_("retires"), null=True, blank=True, db_index=True)
    was_live = models.BooleanField(default=False)  # its ACLs were in place once, so it can be handed out
    suspect = models.BooleanField(default=False)  # a sweep could not log in with it
    quota = models.JSONField(default=dict, blank=True)  # the rates that the portal has written for it
    state = FSMField(_("state"), choices=State.choices, default=State.NEW)
    ledger = models.JSONField(default=list, blank=True, editable=False)  # see topics.sync.ledger

    objects = CredentialQuerySet.as_manager()

    class Meta(Synced.Meta):
        verbose_name = _("credential")
        verbose_name_plural = _("credentials")
        constraints = [models.UniqueConstraint(fields=["cluster", "username"], name="one_owner_per_kafka_user")]

    def __str__(self) -> str:
        return self.username

    def get_absolute_url(self) -> str:
        return f"{path_to('connection', self.workspace.slug)}?cluster={self.cluster.slug}"

    def audit_scope(self) -> AuditScope:
        return AuditScope(workspace=self.workspace)

    @property
    def principal(self) -> str:
        return f"User:{self.username}"

    @property
    def is_ready(self) -> bool:
        return self.state == self.State.READY

    @property
    def has_secret(self) -> bool:
        return self.origin == self.Origin.PORTAL

    @transition(state, [State.NEW, State.READY, State.REFUSED], State.RETIRING)
    def start_retiring(self) -> None: ...

    @transition(state, State.RETIRING, State.RETIRED)
    def finish_retiring(self) -> None: ...

    @transition(state, State.NEW, State.READY)
    def prove(self) -> None: ...

    @transition(state, State.NEW, State.REFUSED)
    def refuse(self) -> None: ...

    @transition(state, State.REFUSED, State.NEW)
    def retry(self) -> None: ...
