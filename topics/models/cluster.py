from __future__ import annotations

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from topics.kafka.values import Login
from topics.models.sealing import unseal
from workspaces.models import AuditScope, Named, ScopedQuerySet, User
from workspaces.rights import Right


class Protocol(models.TextChoices):
    SASL_SSL = "SASL_SSL", _("SASL with TLS (SASL_SSL)")
    SASL_PLAINTEXT = "SASL_PLAINTEXT", _("SASL without TLS (SASL_PLAINTEXT)")


class Mechanism(models.TextChoices):
    SCRAM_SHA_512 = "SCRAM-SHA-512", "SCRAM-SHA-512"
    SCRAM_SHA_256 = "SCRAM-SHA-256", "SCRAM-SHA-256"


class Address(models.Model):
    """A way to reach a cluster's brokers."""

    bootstrap_servers = models.CharField(_("bootstrap servers"), max_length=2000)
    security_protocol = models.CharField(_("security protocol"), max_length=16, choices=Protocol)
    sasl_mechanism = models.CharField(_("SASL mechanism"), max_length=16, choices=Mechanism)
    ca_certificate = models.TextField(_("CA certificate"), blank=True)

    class Meta:
        abstract = True

    @property
    def tls(self) -> bool:
        return self.security_protocol.endswith("SSL")


_COUNT = [MinValueValidator(1), MaxValueValidator(1_000_000)]


class ClusterQuerySet(ScopedQuerySet["Cluster"]):
    def visible_to(self, user: User) -> models.Q:
        return models.Q() if user.rights.ids(Right.BELONG) else models.Q(pk__in=[])


class Cluster(Named, Address):
    """The `Address` is the portal's own connection. Clients are given an `Endpoint`."""

    username = models.CharField(_("user name"), max_length=255)
    sealed_password = models.TextField(editable=False)
    is_default = models.BooleanField(_("default cluster"), default=False)

    kafka_id = models.CharField(_("cluster ID"), max_length=64, unique=True, blank=True)
    brokers = models.PositiveIntegerField(_("brokers"), default=1)
    default_replicas = models.PositiveIntegerField(_("default replicas"), default=1)
    problem = models.TextField(_("problem"), blank=True)  # why the workers can't reach it now

    min_partitions = models.PositiveIntegerField(_("fewest partitions"), default=1, validators=_COUNT)
    max_partitions = models.PositiveIntegerField(_("most partitions"), default=20, validators=_COUNT)
    min_retention_hours = models.PositiveIntegerField(_("shortest retention (hours)"), default=1, validators=_COUNT)
    max_retention_hours = models.PositiveIntegerField(
        _("longest retention (hours)"), default=168, validators=_COUNT, null=True, blank=True
    )

    objects = ClusterQuerySet.as_manager()

    class Meta:
        verbose_name = _("cluster")
        verbose_name_plural = _("clusters")
        ordering = ["-is_default", "slug"]

    def clean(self) -> None:
        for low, high in (("min_partitions", "max_partitions"), ("min_retention_hours", "max_retention_hours")):
            if getattr(self, high) is not None and getattr(self, high) < getattr(self, low):
                raise ValidationError({high: _("This is below the lower limit.")})

    def audit_scope(self) -> AuditScope:
        return AuditScope()

    def login(self) -> Login:
        return Login(
            addresses=tuple(self.bootstrap_servers.split(",")),
            tls=self.tls,
            mechanism=self.sasl_mechanism,
            username=self.username,
            password=unseal(self.sealed_password),
            ca_certificate=self.ca_certificate,
            cluster_id=self.kafka_id,
        )

    @property
    def default_endpoint(self) -> Endpoint:
        return self.endpoints.all()[0]


class Endpoint(Address):
    cluster = models.ForeignKey(Cluster, models.CASCADE, related_name="endpoints")
    slug = models.SlugField(_("name"), max_length=63)

    class Meta:
        verbose_name = _("endpoint")
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["cluster", "slug"], name="one_endpoint_per_name")]

    def __str__(self) -> str:
        return self.slug
