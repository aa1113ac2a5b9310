from django.db import models
from django.utils.translation import gettext_lazy as _
from django_fsm import FSMField, transition

from topics.models.cluster import Cluster
from workspaces.links import path_to
from workspaces.models import AuditScope, Scoped, ScopedQuerySet, User


class AdoptionQuerySet(ScopedQuerySet["Adoption"]):
    def visible_to(self, user: User) -> models.Q:
        return models.Q(pk__in=[])


class Adoption(Scoped):
    """A platform admin's plan for taking over what is on a cluster already."""

    class State(models.TextChoices):
        PREVIEW = "preview", _("Preview")
        RUNNING = "running", _("Running")
        DONE = "done", _("Adopted")
        FAILED = "failed", _("Failed")

    cluster = models.ForeignKey(Cluster, models.CASCADE, related_name="adoptions", verbose_name=_("cluster"))
    actor = models.ForeignKey(User, models.PROTECT, related_name="+", verbose_name=_("platform admin"))
    state = FSMField(_("state"), choices=State.choices, default=State.PREVIEW)
    rules = models.JSONField(default=dict)
    preview = models.JSONField(default=dict)
    problem = models.TextField(_("problem"), blank=True)

    objects = AdoptionQuerySet.as_manager()

    class Meta:
        verbose_name = _("adoption")
        verbose_name_plural = _("adoptions")

    def __str__(self) -> str:
        return f"{self.cluster} #{self.pk}"

    def get_absolute_url(self) -> str:
        return path_to("admin:topics_adoption_change", self.pk)

    def audit_scope(self) -> AuditScope:
        return AuditScope()

    @transition(state, State.PREVIEW, State.RUNNING)
    def start(self) -> None: ...

    @transition(state, State.RUNNING, State.DONE)
    def finish(self) -> None: ...

    @transition(state, State.RUNNING, State.FAILED)
    def fail(self) -> None: ...
