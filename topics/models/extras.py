"""What helps people find and understand a topic."""

from typing import Self

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from topics.models.topic import Topic
from workspaces.models import AuditScope, Scoped, ScopedQuerySet, User
from workspaces.rights import Right


class TagQuerySet(ScopedQuerySet["Tag"]):
    def visible_to(self, user: User) -> Q:
        return Q(organization=None) | Q(organization__in=user.rights.ids(Right.BELONG))


class Tag(models.Model):
    """One that was used before, to choose from. With no organization, it was used in the marketplace."""

    name = models.CharField(max_length=40)
    key = models.CharField(max_length=120, db_index=True)
    organization = models.ForeignKey("workspaces.Organization", models.CASCADE, null=True, related_name="+")

    objects = TagQuerySet.as_manager()


class AttachmentQuerySet(ScopedQuerySet["Attachment"]):
    def for_user(self, user: User) -> Self:
        return super().for_user(user).defer("data")

    def visible_to(self, user: User) -> Q:
        return Q(topic__in=Topic.objects.for_user(user).values("pk"))


class Attachment(Scoped):
    """Kept in the database, so that every machine and every backup has it."""

    topic = models.ForeignKey(Topic, models.CASCADE, related_name="attachments")
    name = models.CharField(max_length=255)
    size = models.PositiveIntegerField()
    by_manager = models.BooleanField(default=False)  # of the source that the topic is published to
    data = models.BinaryField()

    objects = AttachmentQuerySet.as_manager()

    class Meta:
        verbose_name = _("attachment")
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return self.topic.get_absolute_url()

    def audit_scope(self) -> AuditScope:
        return self.topic.audit_scope()
