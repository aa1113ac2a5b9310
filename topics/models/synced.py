from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from workspaces.models import Scoped, ScopedQuerySet, Workspace


class Sync(models.TextChoices):
    PENDING = "pending", _("Not live yet")
    LIVE = "live", _("Live")
    FAILED = "failed", _("Failed")


class SyncedQuerySet[S: Synced](ScopedQuerySet[S]):
    def touch(self) -> int:
        """Mark as changed, so that an apply already under way won't call these rows live."""
        since = models.Case(models.When(sync=Sync.PENDING, then="changed_at"), default=timezone.now())
        return self.update(sync=Sync.PENDING, revision=models.F("revision") + 1, changed_at=since)


class Synced(Scoped):
    """Desired state that a worker makes true on Kafka."""

    workspace: Workspace
    sync = models.CharField(_("on Kafka"), max_length=8, choices=Sync, default=Sync.PENDING)
    sync_error = models.TextField(_("reason"), blank=True)
    revision = models.PositiveIntegerField(default=1)
    changed_at = models.DateTimeField(default=timezone.now, editable=False)  # when it last became pending

    class Meta:
        abstract = True
        indexes = [models.Index(fields=["cluster", "sync"], name="%(class)s_by_sync")]

    def get_absolute_url(self) -> str:
        raise NotImplementedError

    def touched(self) -> dict[str, object]:
        """The changes that `touch` makes, for a row that was loaded inside the transaction."""
        return {"sync": Sync.PENDING, "sync_error": "", "revision": self.revision + 1, "changed_at": timezone.now()}

    def change(self, **changes: object) -> None:
        """Save these fields, and mark the row as changed."""
        changes |= self.touched()
        for field, value in changes.items():
            setattr(self, field, value)
        self.save(update_fields=list(changes))
