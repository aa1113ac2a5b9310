import re

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from topics import config_keys
from topics.kafka.values import Login
from topics.models.sealing import unseal
from workspaces.links import path_to
from workspaces.models import AuditScope, Named, Organization, ScopedQuerySet, User, Workspace
from workspaces.rights import Right

MAX_RATE = 2**50
_COUNT = [MinValueValidator(1), MaxValueValidator(1_000_000)]
_RATE = [MinValueValidator(1), MaxValueValidator(MAX_RATE)]


class Protocol(models.TextChoices):
    SASL_SSL = "SASL_SSL", _("SASL with TLS (SASL_SSL)")
    SASL_PLAINTEXT = "SASL_PLAINTEXT", _("SASL without TLS (SASL_PLAINTEXT)")
    SSL = "SSL", _("Client certificates (SSL)")


class Mechanism(models.TextChoices):
    SCRAM_SHA_512 = "SCRAM-SHA-512", "SCRAM-SHA-512"
    SCRAM_SHA_256 = "SCRAM-SHA-256", "SCRAM-SHA-256"
    PLAIN = "PLAIN", "PLAIN"


class Action(models.TextChoices):
    """What a cluster's policy can hold for a platform admin's approval. Each is also a kind of request."""

    CREATE = "create", _("Create a topic")
    EXPAND = "expand", _("Add partitions")
    CONFIGURE = "configure", _("Change configuration")
    DELETE = "delete", _("Delete a topic")


class TopicField(models.TextChoices):
    """What a cluster's policy can require of a new topic."""

    DESCRIPTION = "description", _("Description")
    IPS = "ips", _("Producer IP list")
    DAILY_VOLUME = "daily_volume", _("Daily volume")
    PEAK_RATE = "peak_rate", _("Peak rate")
    OWNERS = "owners", _("Owners")


class Address(models.Model):
    """A way to reach a cluster's brokers."""

    bootstrap_servers = models.CharField(_("bootstrap servers"), max_length=2000)
    security_protocol = models.CharField(_("security protocol"), max_length=16, choices=Protocol)
    sasl_mechanism = models.CharField(_("SASL mechanism"), max_length=16, choices=Mechanism, blank=True)
    ca_certificate = models.TextField(_("CA certificate"), blank=True)

    class Meta:
        abstract = True

    def clean(self) -> None:
        if self.security_protocol != Protocol.SSL and not self.sasl_mechanism:
            raise ValidationError({"sasl_mechanism": _("SASL needs a mechanism.")})

    @property
    def tls(self) -> bool:
        return self.security_protocol.endswith("SSL")


class Policy(models.Model):
    """What teams may do on a cluster. The ranges bind later edits too."""

    min_partitions = models.PositiveIntegerField(_("fewest partitions"), default=1, validators=_COUNT)
    max_partitions = models.PositiveIntegerField(_("most partitions"), default=20, validators=_COUNT)
    min_replicas = models.PositiveIntegerField(_("fewest replicas"), default=1, validators=_COUNT)
    min_retention_hours = models.PositiveIntegerField(_("shortest retention (hours)"), default=1, validators=_COUNT)
    max_retention_hours = models.PositiveIntegerField(
        _("longest retention (hours)"), default=168, validators=_COUNT, null=True, blank=True
    )
    max_message_bytes = models.PositiveIntegerField(
        _("largest message (bytes)"), default=100 * 1024 * 1024, validators=[MinValueValidator(1024)]
    )
    partition_budget = models.PositiveIntegerField(
        _("partitions per workspace"), validators=_COUNT, null=True, blank=True
    )
    name_pattern = models.CharField(_("name pattern"), max_length=300, blank=True)
    required_prefix = models.CharField(_("required prefix"), max_length=100, blank=True)
    config_keys = models.JSONField(_("permitted config keys"), default=list, blank=True)
    required_fields = models.JSONField(_("required fields"), default=list, blank=True)
    needs_approval = models.JSONField(_("needs approval"), default=list, blank=True)
    owners_only = models.BooleanField(_("only owners see secrets and messages"), default=False)
    produce_quota = models.PositiveBigIntegerField(
        _("produce quota (bytes/s)"), validators=_RATE, null=True, blank=True
    )
    consume_quota = models.PositiveBigIntegerField(
        _("consume quota (bytes/s)"), validators=_RATE, null=True, blank=True
    )

    class Meta:
        abstract = True

    def clean(self) -> None:
        for low, high in (("min_partitions", "max_partitions"), ("min_retention_hours", "max_retention_hours")):
            if getattr(self, high) is not None and getattr(self, high) < getattr(self, low):
                raise ValidationError({high: _("This is below the lower limit.")})
        try:
            re.compile(self.name_pattern)
        except (re.error, OverflowError) as error:
            raise ValidationError({"name_pattern": _("This is no regular expression: %s.") % error}) from None
        if not re.fullmatch(r"(\{workspace\}|\{organization\}|[A-Za-z0-9._-])*", self.required_prefix):
            message = _("Use what a topic's name may hold, and {workspace} or {organization} for their IDs.")
            raise ValidationError({"required_prefix": message})
        if unknown := [key for key in self.config_keys if key not in config_keys.KEYS or "throttled" in key]:
            raise ValidationError({"config_keys": _("“%s” is not a key that teams can set.") % unknown[0]})

    @property
    def permitted_keys(self) -> list[str]:
        return self.config_keys or config_keys.COMMON_KEYS

    @property
    def secret_right(self) -> Right:
        """The role in a workspace that it takes to see its secret, or messages."""
        return Right.OWN if self.owners_only else Right.DEVELOP

    def prefix_for(self, workspace: Workspace) -> str:
        prefix = self.required_prefix.replace("{workspace}", workspace.slug)
        return prefix.replace("{organization}", workspace.organization.slug) if "{" in prefix else prefix


POLICY_FIELDS = [field.name for field in Policy._meta.fields]


class ClusterQuerySet(ScopedQuerySet["Cluster"]):
    def visible_to(self, user: User) -> models.Q:
        if not (organizations := user.rights.ids(Right.BELONG)):
            return models.Q(pk__in=[])
        in_use = Cluster.objects.filter(credentials__workspace__in=user.rights.ids(Right.VIEW))
        return self._open_to(organizations) | models.Q(pk__in=in_use.values("pk"))

    def open_to(self, workspace: Workspace) -> ClusterQuerySet:
        return self.filter(self._open_to(frozenset([workspace.organization_id])))

    @staticmethod
    def _open_to(organizations: frozenset[int]) -> models.Q:
        named = Cluster.objects.filter(organizations__in=organizations)
        return models.Q(restricted=False) | models.Q(pk__in=named.values("pk"))


class Cluster(Named, Address, Policy):
    """The `Address` is the portal's own connection. Clients are given an `Endpoint`."""

    username = models.CharField(_("user name"), max_length=255, blank=True)
    sealed_password = models.TextField(editable=False)  # with client certificates: the portal's, and its key
    is_default = models.BooleanField(_("default cluster"), default=False)
    external_users = models.BooleanField(_("users are made elsewhere"), default=False)
    observe_only = models.BooleanField(_("observe only"), default=False)
    organizations = models.ManyToManyField(Organization, blank=True, related_name="+", verbose_name=_("organizations"))
    restricted = models.BooleanField(default=False)  # to `organizations`

    kafka_id = models.CharField(_("cluster ID"), max_length=64, unique=True, blank=True)
    brokers = models.PositiveIntegerField(_("brokers"), default=1)
    default_replicas = models.PositiveIntegerField(_("default replicas"), default=1)
    matches_cidr = models.BooleanField(_("matches address ranges"), default=False)
    other_topics = models.PositiveIntegerField(default=0)  # those that the portal doesn't manage, at the last sweep
    other_partitions = models.PositiveIntegerField(default=0)
    version = models.CharField(_("Kafka version"), max_length=16, blank=True)
    registry_url = models.CharField(_("Schema Registry"), max_length=500, blank=True)
    registry_username = models.CharField(max_length=255, blank=True)
    sealed_registry_password = models.TextField(editable=False, blank=True)
    restored = models.BooleanField(default=False)  # from a backup, and not reviewed since
    denials = models.JSONField(default=list, blank=True, editable=False)  # see topics.sync.stops
    problem = models.TextField(_("problem"), blank=True)  # why the workers can't reach it now

    objects = ClusterQuerySet.as_manager()

    class Meta:
        verbose_name = _("cluster")
        verbose_name_plural = _("clusters")
        ordering = ["-is_default", "slug"]

    def get_absolute_url(self) -> str:
        return path_to("cluster", self.slug)

    def clean(self) -> None:
        Address.clean(self)
        Policy.clean(self)
        if self.restored and not self.observe_only:
            raise ValidationError({"observe_only": _("After a restore, only reviewing the cluster ends this.")})
        if self.sasl_mechanism and not self.username:
            raise ValidationError({"username": _("SASL needs a user name.")})
        if not self.external_users and not self.sasl_mechanism.startswith("SCRAM"):
            message = _(
                "The portal can make users only where it logs in with SCRAM itself. Switch this on, or use SCRAM."
            )
            raise ValidationError({"external_users": message})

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
            read_only=self.observe_only,
        )

    def is_open_to(self, workspace: Workspace) -> bool:
        return not self.restricted or self.organizations.filter(pk=workspace.organization_id).exists()

    @property
    def default_endpoint(self) -> Endpoint:
        return self.endpoints.all()[0]


class Endpoint(Address):
    class Kind(models.TextChoices):
        INTERNAL = "internal", _("Internal")
        EXTERNAL = "external", _("External")
        GATEWAY = "gateway", _("Gateway")

    cluster = models.ForeignKey(Cluster, models.CASCADE, related_name="endpoints")
    slug = models.SlugField(_("name"), max_length=63)
    kind = models.CharField(_("kind"), max_length=16, choices=Kind, default=Kind.INTERNAL)

    class Meta:
        verbose_name = _("endpoint")
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["cluster", "slug"], name="one_endpoint_per_name")]

    def __str__(self) -> str:
        return self.slug

    def clean(self) -> None:
        super().clean()
        if self.security_protocol == Protocol.SSL and not self.cluster.external_users:
            message = _("The portal issues no certificates. This needs a cluster whose users are made elsewhere.")
            raise ValidationError({"security_protocol": message})
