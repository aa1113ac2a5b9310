from datetime import datetime, timedelta

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class Pulse(models.Model):
    """When a process of each background role was last at work."""

    SECONDS = 10

    class Role(models.TextChoices):
        BEAT = "beat", _("scheduler")
        APPLY = "apply", _("worker for the queue “apply”")
        BACKGROUND = "background", _("worker for the queue “background”")
        RELAY = "relay", _("relay process")

    role = models.CharField(max_length=16, choices=Role, primary_key=True)
    at = models.DateTimeField()

    @classmethod
    def give(cls, role: str, at: datetime | None = None) -> None:
        pulse = Pulse(role=role, at=at or timezone.now())
        Pulse.objects.bulk_create([pulse], update_conflicts=True, unique_fields=["role"], update_fields=["at"])

    @classmethod
    def missing(cls) -> list[Pulse.Role]:
        fresh = timezone.now() - timedelta(seconds=4.5 * cls.SECONDS)
        alive = set(cls.objects.filter(at__gt=fresh).values_list("role", flat=True))
        return [role for role in cls.Role if role not in alive]
