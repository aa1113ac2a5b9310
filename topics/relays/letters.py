"""Dead letters, as people see, retry and discard them."""

from collections.abc import Sequence

from django.db import models
from django.db.models import Count, QuerySet, Sum
from django.db.models.functions import Substr
from django.utils.translation import gettext as _

from topics.query.access import readable, refusal
from topics.query.decoding import Decoder, Text, plain
from topics.relays.models import MAX_LETTER_BYTES, MAX_LETTERS, DeadLetter, Relay
from workspaces.errors import invalid
from workspaces.models import User
from workspaces.writes import advance, operation, record

_PREVIEW_BYTES = 300


def room(relay_id: int) -> int:
    """How many more it takes. Those that are being tried again don't count."""
    kept = DeadLetter.objects.filter(relay=relay_id, retry=False).aggregate(count=Count("pk"), size=Sum("size"))
    return 0 if (kept["size"] or 0) >= MAX_LETTER_BYTES else int(MAX_LETTERS - kept["count"])


def too_many() -> str:
    return _("It has reached its limit of 1,000 dead letters, or 200 MB of them. Retry or discard some.")


def letters_of(actor: User, relay: Relay) -> QuerySet[DeadLetter]:
    """With the start of each value as `head`, for those who may see the source's records."""
    found = DeadLetter.objects.for_user(actor).filter(relay=relay).order_by("-pk")
    if refusal(actor, relay.source) or not found.exists():
        return found
    _audit(actor=actor, relay=relay, which="all")
    return found.annotate(head=Substr("value", 1, _PREVIEW_BYTES, output_field=models.BinaryField()))


def preview(letter: DeadLetter) -> Text | None:
    if (head := getattr(letter, "head", None)) is None:
        return None
    cuts = (plain(bytes(head)[: _PREVIEW_BYTES - cut]) for cut in range(4))  # the cut may split a character
    return next((each for each in cuts if each.encoding != "hex"), plain(bytes(head)))


def open_letter(*, actor: User, letter: DeadLetter) -> tuple[DeadLetter, Decoder]:
    letter = DeadLetter.objects.select_related("relay__source").fetch(actor, pk=letter.pk)
    topic = readable(actor, letter.relay.source)
    _audit(actor=actor, relay=letter.relay, which=f"{letter.partition} / {letter.offset}")
    return letter, Decoder.of(topic, [letter.relay.workspace_id])


@operation
def _audit(*, actor: User, relay: Relay, which: str) -> None:
    record(actor, "relay.dead_letters_seen", relay, after={"which": which})


@operation
def settle(*, actor: User, relay: Relay, retry: bool, ids: Sequence[int] | None = None) -> int:
    """Retry or discard these, or all. A retry goes by the present routes, to the targets that lack the record."""
    relay = Relay.objects.fetch_to_run(actor, relay.pk)
    chosen = relay.letters.all() if ids is None else relay.letters.filter(pk__in=ids)
    places = [f"{partition} / {offset}" for partition, offset in chosen.values_list("partition", "offset")]
    if ids is not None and len(places) < len(set(ids)):
        raise invalid("ids", _("The relay has no such dead letter."))
    chosen.update(retry=True) if retry else chosen.delete()
    record(actor, f"relay.dead_letters_{'retried' if retry else 'discarded'}", relay, after={"records": places})
    if relay.state == Relay.State.PAUSED and room(relay.pk) > 0:
        advance(actor, "relay.started", relay.start, changes={"problem": "", "revision": relay.revision + 1})
    return len(places)
