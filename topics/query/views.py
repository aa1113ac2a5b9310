from typing import Any

from django.core.exceptions import PermissionDenied, ValidationError
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from topics.kafka.records import Record
from topics.models import Topic
from topics.query import services
from topics.query.access import readable
from topics.query.decoding import Decoder, plain
from topics.query.export import FORMATS, export
from topics.query.forms import QueryForm
from topics.query.models import Schema
from topics.query.search import moment_of
from topics.query.showing import MAX_SHOWN, formatted, hex_dump, visible
from topics.services.reading import open_topic
from workspaces.base.forms import errors_on
from workspaces.base.pages import UserRequest
from workspaces.errors import BusyError, ConflictError, UnavailableError, why

_PAGE = 50
_REFUSALS = (ValidationError, ConflictError, UnavailableError, PermissionDenied)


def _topic(request: UserRequest, pk: int) -> Topic:
    return Topic.objects.select_related("workspace", "cluster").fetch(request.user, pk=pk)


@never_cache
def topic_messages(request: UserRequest, pk: int) -> HttpResponseBase:
    """The page comes at once, and asks for its records itself."""
    topic, form = readable(request.user, _topic(request, pk)), QueryForm(request.GET)
    if form.is_valid() and request.GET.get("export") in FORMATS:
        with errors_on(form):
            return export(actor=request.user, topic=topic, form=request.GET["export"], **form.cleaned_data)
    context = {"title": topic.name, "topic": topic, "form": form, "zone": timezone.get_current_timezone_name()}
    return render(request, "query/messages.html", context, status=400 if form.errors else 200)


@never_cache
def message_rows(request: UserRequest, pk: int) -> HttpResponse:
    topic, form = readable(request.user, _topic(request, pk)), QueryForm(request.GET)
    wanted, total = (
        int(text) if (text := request.GET.get(name, "")).isdecimal() and len(text) < 19 else 0
        for name in ("wanted", "total")
    )
    context: dict[str, Any] = {"topic": topic, "first": not request.GET.get("cursor"), "tail": request.GET.get("tail")}
    try:
        if not form.is_valid():
            raise ValidationError(form.errors.as_data())
        cursor, limit = request.GET.get("cursor", ""), 200 if context["tail"] else wanted or _PAGE
        page = services.query_messages(actor=request.user, topic=topic, cursor=cursor, limit=limit, **form.cleaned_data)
    except _REFUSALS as error:
        again = isinstance(error, UnavailableError)
        context |= {"problem": why(error), "again": again, "busy": isinstance(error, BusyError)}
        return render(request, "query/rows.html", context)
    found = page.found
    context |= {
        "rows": [_row(each, page.decoder) for each in found.records],
        "found": found,
        "next": page.next,
        "wanted": limit - len(found.records) if found.partial else _PAGE,
        "total": (total := max(total, found.left)),
        "done": total - found.left,
        "nothing": not found.records and limit == _PAGE and not request.GET.get("more"),
        "undecoded": page.decoder.problem,
    }
    return render(request, "query/rows.html", context)


def _row(record: Record, decoder: Decoder) -> dict[str, Any]:
    shown = {"key": decoder.show(record.key), "value": decoder.show(record.value)}
    return {"record": record, "at": moment_of(record.timestamp), **shown}


@never_cache
def message(request: UserRequest, pk: int, partition: int, offset: int) -> HttpResponse:
    topic = readable(request.user, _topic(request, pk))
    context: dict[str, Any] = {"title": topic.name, "topic": topic, "partition": partition, "offset": offset}
    try:
        page = services.read_message(actor=request.user, topic=topic, partition=partition, offset=offset)
    except _REFUSALS as error:
        status = 503 if isinstance(error, UnavailableError) else 404
        return render(request, "query/message.html", context | {"problem": why(error)}, status=status)
    (record,) = page.found.records
    if (part := request.GET.get("download")) in ("key", "value"):
        headers = {"Content-Disposition": f'attachment; filename="{topic.name}-{partition}-{offset}.{part}"'}
        return HttpResponse(getattr(record, part) or b"", content_type="application/octet-stream", headers=headers)
    context |= record_context(record, page.decoder)
    return render(request, "query/message.html", context)


def record_context(record: Record, decoder: Decoder) -> dict[str, Any]:
    """For query/record.html."""
    row = _row(record, decoder)
    text = row["value"].text if row["value"] and row["value"].encoding != "hex" else None
    views = {
        "JSON": formatted(text) if text and len(text) <= MAX_SHOWN else None,
        _("Text"): text and text[:MAX_SHOWN],
        _("Hex"): hex_dump(record.value or b""),
    }
    return row | {
        "views": [(label, visible(shown)) for label, shown in views.items() if shown],
        "size": len(record.value or b""),
        "cut": len(record.value or b"") > MAX_SHOWN // 5,
        "headers": [(plain(name), None if data is None else plain(data)) for name, data in record.headers],
        "undecoded": decoder.problem,
    }


def topic_fields(request: UserRequest, pk: int) -> HttpResponse:
    topic = open_topic(request.user, pk)
    return render(request, "query/topic_fields.html", {"title": topic.name, "topic": topic, "schema": Schema.of(topic)})
