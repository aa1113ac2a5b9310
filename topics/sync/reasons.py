"""Kafka's problems, in words that say what to do."""

from django.utils.translation import gettext_lazy as _

from topics.kafka.errors import KafkaError, Problem

_REASONS = {
    Problem.UNKNOWN_HOST: _("The host name in %s is not known."),
    Problem.NO_CONNECTION: _("Nothing accepts connections at %s."),
    Problem.TIMEOUT: _("%s did not answer in time. Check the address and any firewall."),
    Problem.HUNG_UP: _("%s hung up. If that listener uses TLS, choose SASL_SSL; else check that it is Kafka."),
    Problem.BAD_CERTIFICATE: _("The TLS certificate of %s is not trusted. Check the CA certificate and the host."),
    Problem.NO_TLS: _("%s does not speak TLS. If that listener has none, choose SASL_PLAINTEXT."),
    Problem.NO_SASL: _("The listener at %s does not use SASL."),
    Problem.BAD_MECHANISM: _("The listener at %s does not offer this SASL mechanism."),
    Problem.BAD_LOGIN: _("%s refused the user name or password. A SCRAM password is set for each mechanism."),
    Problem.WRONG_CLUSTER: _("%s belongs to another cluster than the one that was registered."),
    Problem.BAD_ADVERTISED: _("A broker advertises %s, which the portal can't reach. Check advertised.listeners."),
    Problem.READ_ONLY: _("The cluster is observe-only, so the portal writes nothing to it.%s"),
    Problem.BUSY: _("Kafka can't do this just now (%s)."),
    Problem.MOVING: _("Its replicas are being moved. The partitions are added afterwards.%s"),
    Problem.NO_AUTHORIZER: _("The cluster has no authorizer, so it would not enforce any ACL (%s)."),
    Problem.NOT_ALLOWED: _("The portal's own Kafka user lacks a right that it needs (%s)."),
    Problem.NO_REGISTRY: _("The Schema Registry gave no usable answer (%s)."),
    Problem.EXISTS: _("%s It was not made by the portal; a platform admin can adopt it. Else choose another name."),
}


def explain(error: KafkaError) -> str:
    return str(_REASONS.get(error.problem, _("Kafka refused this: %s")) % error.detail)
