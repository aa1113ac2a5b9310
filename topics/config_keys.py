"""The topic configuration keys of Kafka 3.9 and 4.x: what each means, and which values it takes."""

import re
from decimal import Decimal, InvalidOperation
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from workspaces.text import folded, split_list

_INT, _LONG = 2**31 - 1, 2**63 - 1


class Key(NamedTuple):
    help: StrOrPromise
    whole: tuple[int, int] | None = None  # the range of a whole number
    choices: tuple[str, ...] = ()
    several: bool = False  # a list of the choices
    ratio: bool = False
    common: bool = True  # False: teams may set it only where the cluster's policy names it


_SWITCH = ("true", "false")
KEYS = {
    "cleanup.policy": Key(
        _("“delete” drops old records. “compact” keeps the latest record of each key. Both may be given."),
        choices=("compact", "delete"),
        several=True,
    ),
    "retention.ms": Key(_("How long records are kept, in milliseconds. -1 keeps them for ever."), (-1, _LONG)),
    "retention.bytes": Key(_("The size past which a partition drops old records. -1 is no limit."), (-1, _LONG)),
    "max.message.bytes": Key(_("The largest record batch, after compression."), (0, _INT)),
    "min.insync.replicas": Key(_("How many replicas must have a record before it is acknowledged."), (1, _INT)),
    "flush.messages": Key(_("Force the log to disk after this many records."), (1, _LONG)),
    "flush.ms": Key(_("Force the log to disk after this many milliseconds."), (0, _LONG)),
    "compression.type": Key(
        _("How brokers store batches. “producer” keeps them as they were sent."),
        choices=("producer", "uncompressed", "gzip", "snappy", "lz4", "zstd"),
    ),
    "compression.gzip.level": Key(_("The gzip level, 1 to 9, or -1 for gzip's own default."), (-1, 9)),
    "compression.lz4.level": Key(_("The level when brokers compress with lz4."), (1, 17)),
    "compression.zstd.level": Key(_("The level when brokers compress with zstd."), (-131072, 22)),
    "delete.retention.ms": Key(_("How long a compacted topic keeps a tombstone."), (0, _LONG)),
    "min.cleanable.dirty.ratio": Key(_("The share of uncompacted log at which compaction starts."), ratio=True),
    "min.compaction.lag.ms": Key(_("A record is safe from compaction for at least this long."), (0, _LONG)),
    "max.compaction.lag.ms": Key(_("A record waits at most this long for compaction."), (1, _LONG)),
    "message.timestamp.type": Key(
        _("Whether a record carries the producer's time or the broker's."), choices=("CreateTime", "LogAppendTime")
    ),
    "message.timestamp.before.max.ms": Key(_("Refuse a record stamped more than this far back."), (0, _LONG)),
    "message.timestamp.after.max.ms": Key(_("Refuse a record stamped more than this far ahead."), (0, _LONG)),
    "segment.bytes": Key(_("The size of a log file. Records are dropped a whole file at a time."), (14, _INT)),
    "segment.ms": Key(_("Start a new log file after this long, even if it isn't full."), (1, _LONG)),
    "segment.jitter.ms": Key(_("A random amount taken off segment.ms, to spread new files out."), (0, _LONG)),
    "segment.index.bytes": Key(_("The size of each log file's offset index."), (4, _INT), common=False),
    "index.interval.bytes": Key(_("How many bytes lie between two index entries."), (0, _INT), common=False),
    "file.delete.delay.ms": Key(_("How long a dropped log file stays on disk."), (0, _LONG), common=False),
    "preallocate": Key(_("Reserve disk space for each new log file."), choices=_SWITCH, common=False),
    "unclean.leader.election.enable": Key(
        _("Let a replica that is behind become leader. That loses records."), choices=_SWITCH, common=False
    ),
    "max.decompressed.message.bytes": Key(
        _("The largest size that a compressed record may unpack to."), (1, _INT), common=False
    ),
    "errors.deadletterqueue.group.enable": Key(
        _("Let share groups use this topic for their dead letters."), choices=_SWITCH, common=False
    ),
    "remote.storage.enable": Key(_("Move old log files to tiered storage."), choices=_SWITCH, common=False),
    "remote.log.copy.disable": Key(_("Stop copying to tiered storage."), choices=_SWITCH, common=False),
    "remote.log.delete.on.disable": Key(
        _("Delete what is in tiered storage when it is switched off."), choices=_SWITCH, common=False
    ),
    "remote.copy.lag.ms": Key(
        _("How long a log file waits to be copied to tiered storage."), (-1, _LONG), common=False
    ),
    "remote.copy.lag.bytes": Key(
        _("How much newer data there is before a log file is copied to tiered storage."), (-1, _LONG), common=False
    ),
    "local.retention.ms": Key(
        _("With tiered storage, how long brokers keep a copy. -2 follows retention.ms."), (-2, _LONG), common=False
    ),
    "local.retention.bytes": Key(
        _("With tiered storage, how much brokers keep. -2 follows retention.bytes."), (-2, _LONG), common=False
    ),
    "message.downconversion.enable": Key(
        _("Kafka 3 only: convert records for very old consumers."), choices=_SWITCH, common=False
    ),
    "message.format.version": Key(_("Kafka 3 only: the record format on disk. It is ignored."), common=False),
    "message.timestamp.difference.max.ms": Key(
        _("Kafka 3 only: refuse a record stamped more than this far from now."), (0, _LONG), common=False
    ),
    "leader.replication.throttled.replicas": Key(_("Set while replicas are being moved."), common=False),
    "follower.replication.throttled.replicas": Key(_("Set while replicas are being moved."), common=False),
}
COMMON_KEYS = [name for name, key in KEYS.items() if key.common]


def parse(name: str, typed: object) -> str:
    """The value as Kafka spells it. A key that isn't known here is left for Kafka to judge."""
    key = KEYS.get(name, Key(""))
    text = folded(str(typed))
    if not text:
        raise ValidationError(_("An empty value means nothing to Kafka. Give one, or remove the key."))
    if key.whole:
        return _whole(text, *key.whole)
    if key.ratio:
        return _ratio(text)
    if key.choices:
        spelled = {choice.lower(): choice for choice in key.choices}
        picked = split_list(text) if key.several else [text]
        if not picked or not set(picked) <= set(spelled):
            raise ValidationError(_("Choose from: %s.") % ", ".join(key.choices))
        return ",".join(spelled[each] for each in sorted(picked))
    return str(typed).strip()


def _whole(text: str, low: int, high: int) -> str:
    # Digits may be grouped in threes. A point is refused: "1.000" could be one or a thousand.
    if not re.fullmatch(r"[+-]?([0-9]{1,30}|[0-9]{1,3}([,_ '][0-9]{3}){1,9})", text):
        raise ValidationError(_("Give a whole number, with no point and no unit."))
    number = int(re.sub(r"[,_ ']", "", text))
    if not low <= number <= high:
        raise ValidationError(_("Give a number from %(low)d to %(high)d.") % {"low": low, "high": high})
    return str(number)


def _ratio(text: str) -> str:
    try:
        if 0 <= (number := Decimal(text.replace(",", "."))) <= 1:
            return str(float(number))
    except InvalidOperation:
        pass
    raise ValidationError(_("Give a number from 0 to 1."))
