"""Tags and attachments."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from django.db.models import F
from django.utils.translation import gettext as _

from topics.models import Topic
from topics.models.extras import Attachment, Tag
from topics.services.grants import require_usable
from workspaces.base.uploads import MAX_FILES, Upload
from workspaces.errors import invalid
from workspaces.models import User
from workspaces.rights import Right
from workspaces.text import tidy
from workspaces.writes import operation, record, reload

MAX_TAGS, MAX_TAG_LENGTH = 5, 40


def parse_tags(actor: User, typed: Iterable[str]) -> list[str]:
    """One that exists in another case keeps its spelling."""
    found: dict[str, str] = {}
    for item in re.split(r"[,;\r\n]", tidy("\n".join(typed))):
        if name := " ".join(item.split()):
            if len(name) > MAX_TAG_LENGTH or not name.isprintable():
                raise invalid("tags", _("A tag has up to %d printable characters.") % MAX_TAG_LENGTH)
            found.setdefault(name.casefold(), name)
    if len(found) > MAX_TAGS:
        raise invalid("tags", _("Give at most %d tags.") % MAX_TAGS)
    known = Tag.objects.for_user(actor).filter(key__in=found).order_by(F("organization").asc(nulls_last=True))
    return list((found | dict(known.values_list("key", "name"))).values())


def remember_tags(tags: Iterable[str], organization_id: Any) -> None:
    for name in tags:
        Tag.objects.get_or_create(key=name.casefold(), organization_id=organization_id, defaults={"name": name})


def known_tags(user: User) -> list[str]:
    return sorted(set(Tag.objects.for_user(user).order_by("-pk").values_list("name", flat=True)[:40]), key=str.casefold)


def add_attachments(
    actor: User, topic: Topic, uploads: Sequence[Upload], *, by_manager: bool = False
) -> list[Attachment]:
    """For a service that has authorized the actor."""
    if uploads and topic.attachments.count() + len(uploads) > MAX_FILES:
        raise invalid("attachments", _("A topic has at most %d attachments.") % MAX_FILES)
    made = [
        topic.attachments.create(name=name, size=len(data), data=data, by_manager=by_manager) for name, data in uploads
    ]
    for each in made:
        record(actor, "topic.attached", topic, after={"name": each.name, "size": each.size})
    return made


@operation
def attach(*, actor: User, topic: Topic, file: Upload) -> Attachment:
    topic = reload(actor, topic, "workspace")
    actor.rights.require(Right.DEVELOP, topic.workspace_id)
    require_usable(topic)
    return add_attachments(actor, topic, [file])[0]


@operation
def detach(*, actor: User, attachment: Attachment) -> None:
    attachment = reload(actor, attachment, "topic__workspace")
    actor.rights.require(Right.DEVELOP, attachment.topic.workspace_id)
    drop_attachment(actor, attachment)


def drop_attachment(actor: User, attachment: Attachment) -> None:
    record(actor, "topic.detached", attachment.topic, before={"name": attachment.name})
    attachment.delete()
