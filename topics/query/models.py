from django.db import models

from topics.models import Topic
from workspaces.models import Workspace


class Definitions(models.Model):
    """The Thrift structs by which a workspace reads a topic's events."""

    topic = models.ForeignKey(Topic, models.CASCADE, related_name="+")
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="+")
    structs = models.JSONField()  # see topics.query.thrift

    class Meta:
        constraints = [models.UniqueConstraint(fields=["topic", "workspace"], name="one_set_of_definitions")]
