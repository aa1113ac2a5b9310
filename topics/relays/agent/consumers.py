"""rest-consumer.xml."""

from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from topics.relays import hosts
from topics.relays.agent.documents import read_xml, text_of
from workspaces.base.uploads import Upload
from workspaces.errors import blaming
from workspaces.text import split_list


class Entry(NamedTuple):
    """One group on one topic."""

    place: str  # in the file
    group: str
    topic: str
    routes: list[dict[str, str]]


def parse_consumers(file: Upload) -> list[Entry]:
    entries: dict[tuple[str, str], Entry] = {}
    for number, element in enumerate(read_xml(file, "consumer-groups").iterfind("consumer-group"), 1):
        place = f"consumer-group {number}" + (f" ({label})" if (label := element.get("id", "")[:100]) else "")
        group, routes = text_of(element, "group-id", place), []
        for index, consumer in enumerate(element.iterfind("consumers/consumer"), 1):
            where = f"{place}, consumer {index}"
            event, url = text_of(consumer, "event", where), text_of(consumer, "destination-url", where)
            with blaming("file", where):
                routes.append({"event": event, "url": hosts.parse_url(url)})
        for topic in split_list(text_of(element, "topic", place)):
            if (group, topic) in entries:
                facts = {"place": place, "other": entries[group, topic].place}
                raise ValidationError(_("%(place)s repeats the group and the topic of %(other)s.") % facts)
            entries[group, topic] = Entry(place, group, topic, routes)
    if not (found := [entry for entry in entries.values() if entry.routes]):
        raise ValidationError(_("%s holds no consumer.") % file.name)
    return found
