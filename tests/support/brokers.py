"""Real Kafka for the tests, and a second client library through which to look at it and meddle with it."""

import itertools
import logging
import signal
from contextlib import closing
from pathlib import Path

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaError, KafkaException, Producer, TopicPartition, admin
from kafka.protocol.consumer import LeaveGroupRequest

from portal.local.bootstrap import await_brokers
from portal.local.kafka import USERNAME, EmbeddedKafka
from portal.local.supervisor import Child
from tests.support.waiting import eventually, lane
from topics.kafka import quotas
from topics.kafka.groups import list_groups, read_groups
from topics.kafka.layout import read_layout
from topics.kafka.wire import Wire

KAFKA_3_9 = Path(__file__).with_name("kafka-3.9.sha256")
QUIET = logging.getLogger("librdkafka")
QUIET.disabled = True
_NOT_READY = (KafkaError.COORDINATOR_LOAD_IN_PROGRESS, KafkaError.COORDINATOR_NOT_AVAILABLE, KafkaError.NOT_COORDINATOR)
_ports = itertools.count(20000 + lane() * 600, 12)


class Broker:
    def __init__(self, folder, brokers=1, **options):
        self.kafka = EmbeddedKafka.lay_out(folder, brokers=brokers, first_port=None, ports_from=next(_ports))
        for name, value in options.items():
            setattr(self.kafka, name, value)
        if self.kafka.tuned:  # or an idle broker writes to its metadata log twice a second
            self.kafka.overrides = {"metadata.max.idle.interval.ms": "0"} | self.kafka.overrides
        self.nodes = {}

    @classmethod
    def attach(cls, kafka):
        """To one that something else runs."""
        broker = cls.__new__(cls)
        broker.kafka = kafka
        broker.admin = admin.AdminClient(broker.settings(), logger=QUIET)
        return broker

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        for node in self.kafka.nodes:
            if node not in self.nodes:
                self.nodes[node] = Child("Kafka", self.kafka.prepare(node), self.kafka.folder / f"{node}.log")
                self.nodes[node].start()
        await_brokers(self.kafka)
        self.admin = admin.AdminClient(self.settings(), logger=QUIET)

    def stop(self, *nodes, gently=False):
        for node in nodes or list(self.nodes):
            child = self.nodes.pop(node)
            if gently:
                child.process.terminate()
                child.process.wait(30)
            child.kill_group()

    def freeze(self, frozen=True):
        for child in self.nodes.values():
            child.process.send_signal(signal.SIGSTOP if frozen else signal.SIGCONT)

    def connection(self, *, tls=False, **changes):
        """As `POST clusters/` takes it."""
        login = self.kafka.login(tls=tls)
        return {
            "bootstrap_servers": ",".join(login.addresses),
            "security_protocol": "SASL_SSL" if tls else "SASL_PLAINTEXT",
            "sasl_mechanism": login.mechanism,
            "ca_certificate": login.ca_certificate,
            "username": login.username,
            "password": login.password,
        } | changes

    def settings(self):
        return client_settings(self.connection())

    def acls(self, user=None):
        """As (user, operation, resource type, name), where a prefix ends in `*`."""
        found = set()
        for acl in self.admin.describe_acls(_filter(user)).result():
            name = acl.name + "*" * (acl.resource_pattern_type == admin.ResourcePatternType.PREFIXED)
            denied = "DENY " * (acl.permission_type == admin.AclPermissionType.DENY)
            place = "" if acl.host == "*" else f"@{acl.host}"
            found.add(
                (acl.principal.removeprefix("User:") + place, denied + acl.operation.name, acl.restype.name, name)
            )
        return found

    def allow(self, user, operation, resource, name, host="*", verdict="ALLOW"):
        pattern = "PREFIXED" if name.endswith("*") and name != "*" else "LITERAL"
        name = name.removesuffix("*") or "*"
        acl = admin.AclBinding(resource, name, pattern, f"User:{user}", host, operation, verdict)
        _finish(self.admin.create_acls([acl]))
        exact = admin.AclBindingFilter(resource, name, pattern, f"User:{user}", host, operation, verdict)
        eventually(lambda: self.admin.describe_acls(exact).result())

    def remove_acls(self, user=None, repaired=lambda: False):
        (removed,) = _finish(self.admin.delete_acls([_filter(user)]))
        eventually(lambda: not removed or self.acls(user) == set() or repaired())

    def users(self):
        return set(self.admin.describe_user_scram_credentials().result()) - {USERNAME}

    def set_password(self, user, password, iterations=4096):
        info = admin.ScramCredentialInfo(admin.ScramMechanism.SCRAM_SHA_512, iterations)
        change = admin.UserScramCredentialUpsertion(user, info, password.encode())
        _finish(self.admin.alter_user_scram_credentials([change]))
        eventually(lambda: user in self.users())

    def remove_user(self, user):
        for info in self.admin.describe_user_scram_credentials([user])[user].result().scram_credential_infos:
            _finish(self.admin.alter_user_scram_credentials([admin.UserScramCredentialDeletion(user, info.mechanism)]))
        eventually(lambda: user not in self.users())

    def topics(self):
        found = self.admin.list_topics(timeout=10).topics
        return {name: topic for name, topic in found.items() if not name.startswith("__")}

    def create_topic(self, name, partitions=1, **config):
        _finish(self.admin.create_topics([admin.NewTopic(name, partitions, config=config)]))
        eventually(lambda: name in self.topics())

    def delete_topics(self, *names):
        _finish(self.admin.delete_topics(list(names)))
        eventually(lambda: not self.topics().keys() & set(names))

    def overrides(self, topic):
        (entries,) = _finish(self.admin.describe_configs([admin.ConfigResource("topic", topic)]))
        return {key: entry.value for key, entry in entries.items() if entry.source == 1}

    def configure(self, topic, key, value):
        entry = admin.ConfigEntry(key, value, incremental_operation=admin.AlterConfigOpType.SET)
        resource = admin.ConfigResource("topic", topic, incremental_configs=[entry])
        _finish(self.admin.incremental_alter_configs([resource]))
        eventually(lambda: self.overrides(topic).get(key) == value)

    def quotas(self):
        with Wire(self.kafka.login()) as wire:
            return quotas.read_all(wire)

    def set_quotas(self, user, **rates):
        with Wire(self.kafka.login()) as wire:
            assert not quotas.alter(wire, {user: rates})
        eventually(lambda: all(self.quotas().get(user, {}).get(key) == rate for key, rate in rates.items()))

    def groups(self):
        return [group.group_id for group in self.admin.list_consumer_groups().result().valid]

    def producer(self, **settings):
        return Producer(self.settings() | {"linger.ms": 5} | settings, logger=QUIET)

    def fill(self, topic, records, **settings):
        """Each record is a value, or the arguments of `produce`."""
        producer, errors = self.producer(**{"queue.buffering.max.messages": 0} | settings), []
        for record in records:
            fields = record if isinstance(record, dict) else {"value": record}
            producer.produce(topic, **fields, on_delivery=lambda error, _: error and errors.append(error))
        assert (producer.flush(60), errors) == (0, [])

    def records(self, topic):
        """All that is committed, as a plain consumer reads it."""
        settings = {"group.id": "unused", "enable.auto.commit": False, "enable.partition.eof": True}
        settings |= {"fetch.wait.max.ms": 20, "fetch.queue.backoff.ms": 5}
        found, left = [], set(self.topics()[topic].partitions)
        with closing(Consumer(self.settings() | settings, logger=QUIET)) as consumer:
            consumer.assign([TopicPartition(topic, number, OFFSET_BEGINNING) for number in left])

            def drained():
                while left and (messages := consumer.consume(5000, 0.02)):
                    found.extend(each for each in messages if not each.error())
                    left.difference_update(each.partition() for each in messages if each.error())
                return not left

            eventually(drained, 90)
        return found

    def _outside_member(self, group):
        """It never joins. The admin client crashes the process if it asks a coordinator that is not ready yet."""
        settings = {"group.id": group, "enable.auto.commit": False, "isolation.level": "read_uncommitted"}
        return closing(Consumer(self.settings() | settings, logger=QUIET))

    def commit(self, group, topic, offsets):
        places = [TopicPartition(topic, number, offset) for number, offset in offsets.items()]
        with self._outside_member(group) as consumer:
            _once_ready(lambda: not any(each.error for each in consumer.commit(offsets=places, asynchronous=False)))

    def committed(self, group):
        places = [TopicPartition(name, number) for name, topic in self.topics().items() for number in topic.partitions]
        with self._outside_member(group) as consumer:
            found = _once_ready(lambda: consumer.committed(places, 30))
        return {(each.topic, each.partition): each.offset for each in found if each.offset >= 0}

    def truncate(self, topic, offset):
        _finish(self.admin.delete_records([TopicPartition(topic, 0, offset)]))

    def evict_members(self):
        """Static members stay in their groups until their sessions end."""
        with Wire(self.kafka.login()) as wire:
            for group in read_groups(wire, list_groups(wire, read_layout(wire, []))[0]):
                members = [(each.id, each.id.rsplit("-", 5)[0]) for each in group.members]
                if members:
                    wire.ask_node(group.coordinator, LeaveGroupRequest, version=3, group_id=group.name, members=members)

    def wipe(self):
        if topics := self.topics():
            self.delete_topics(*topics)
        self.remove_acls()
        for user in self.users():
            self.remove_user(user)
        for user, rates in self.quotas().items():
            self.set_quotas(user, **dict.fromkeys(rates))
        eventually(self._delete_groups, 60)

    def _delete_groups(self):
        try:
            return not (groups := self.groups()) or _finish(self.admin.delete_consumer_groups(groups))
        except KafkaException:  # a member has yet to leave
            return False


def _filter(user):
    return admin.AclBindingFilter("ANY", None, "ANY", user and f"User:{user}", None, "ANY", "ANY")


def _finish(futures):
    return [future.result() for future in futures.values()]


def _once_ready(call):
    """Its first true result. The group coordinator of a new broker takes a moment."""

    def attempt():
        try:
            return call()
        except KafkaException as error:
            if error.args[0].code() not in _NOT_READY:
                raise
            return None

    return eventually(attempt, 60)


def client_settings(connection):
    """From what the API gives for a connection, to what confluent-kafka takes."""
    settings = {
        "bootstrap.servers": connection["bootstrap_servers"],
        "security.protocol": connection["security_protocol"],
        "sasl.mechanism": connection["sasl_mechanism"],
        "sasl.username": connection["username"],
        "sasl.password": connection["password"],
    }
    if identity := connection.get("client_pem"):
        settings = {key: value for key, value in settings.items() if not key.startswith("sasl")}
        settings |= {"ssl.key.pem": identity, "ssl.certificate.pem": identity[identity.index("-----BEGIN CERT") :]}
    return settings | ({"ssl.ca.pem": connection["ca_certificate"]} if connection.get("ca_certificate") else {})
