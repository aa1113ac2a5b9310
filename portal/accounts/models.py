from django.db import models

from workspaces.models import User


class Identity(models.Model):
    """Who a user is to an OpenID Connect provider."""

    user = models.OneToOneField(User, models.CASCADE, related_name="identity")
    issuer = models.CharField(max_length=500)
    subject = models.CharField(max_length=255)
    # By place: the role that the provider's groups gave there, and the one that the user had before.
    given = models.JSONField(default=dict)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["issuer", "subject"], name="one_user_per_identity")]
