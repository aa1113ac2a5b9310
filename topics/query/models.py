from django.db import models
from django.utils.translation import gettext_lazy as _

from topics.models import Topic
from topics.query.fields import Field
from workspaces.models import Workspace


class Definitions(models.Model):
    """The Thrift structs by which a workspace reads a topic's events."""

    topic = models.ForeignKey(Topic, models.CASCADE, related_name="+")
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="+")
    structs = models.JSONField()  # see topics.query.events

    class Meta:
        constraints = [models.UniqueConstraint(fields=["topic", "workspace"], name="one_set_of_definitions")]


class Schema(models.Model):
    """What a topic's records look like. It is read through its topic or its asset."""

    class Origin(models.TextChoices):
        OWNER = "owner", _("From the owner's JSON Schema")
        REGISTRY = "registry", _("From the Schema Registry")

    topic = models.OneToOneField(Topic, models.CASCADE, primary_key=True, related_name="schema")
    origin = models.CharField(max_length=16, choices=Origin, blank=True)
    is_avro = models.BooleanField(default=False)
    text = models.TextField(blank=True)
    flat = models.JSONField(default=list)
    example = models.TextField(blank=True)  # only ever what an owner wrote or picked

    @classmethod
    def of(cls, topic: Topic) -> Schema:
        return cls.objects.filter(topic=topic).first() or cls(topic=topic)

    @property
    def fields(self) -> list[Field]:
        return [Field(*each) for each in self.flat]
