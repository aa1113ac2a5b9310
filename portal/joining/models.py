from django.db import models

from approvals.models import Request
from workspaces.models import Organization, Workspace


class Admission(models.Model):
    """What a newcomer asks for. It is read through its request."""

    request = models.OneToOneField(Request, models.PROTECT, related_name="admission")
    # Whose owners decide, or whose admins. With neither, platform admins do.
    workspace = models.ForeignKey(Workspace, models.PROTECT, null=True, related_name="admissions")
    organization = models.ForeignKey(Organization, models.PROTECT, null=True, related_name="admissions")
    terms = models.JSONField()
