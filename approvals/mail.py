"""Notifications by e-mail. One worker thread sends them, so a dead mail server holds up nothing else."""

import logging
import smtplib
from collections import defaultdict
from contextlib import nullcontext
from datetime import timedelta
from typing import Any
from zoneinfo import ZoneInfo

from django.conf import settings
from django.core import mail
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from approvals.models import Notification
from workspaces.links import path_to
from workspaces.locks import try_lock
from workspaces.models import User
from workspaces.retelling import retell
from workspaces.writes import exclusive

logger = logging.getLogger(__name__)
_GIVE_UP = timedelta(days=3)
_MOST_SINGLE = 5  # more than these for one person go as one message


def send_due() -> None:
    due = Notification.objects.filter(to_mail=True)
    if not settings.MAILERS or not due.exists():
        return
    with try_lock("mail") as held:
        waiting = defaultdict(list)
        for each in due.select_related("user").order_by("pk")[:1000] if held else ():
            waiting[each.user].append(each)
        try:
            with mail.mailers.default if waiting else nullcontext() as server:
                for user, news in waiting.items():
                    _send(server, user, news)
        except OSError as error:  # SMTP's errors are among these
            logger.warning("The mail server takes no mail: %s", error)


def _send(server: Any, user: User, news: list[Notification]) -> None:
    fresh = timezone.now() - _GIVE_UP
    wanted = [each for each in news if each.event not in user.muted and each.created_at > fresh]
    if user.email and user.is_active:
        for part in [wanted] if len(wanted) > _MOST_SINGLE else [[each] for each in wanted]:
            try:
                server.send_messages([_message(user, part)])
            except (smtplib.SMTPRecipientsRefused, smtplib.SMTPDataError) as error:
                refusals = getattr(error, "recipients", {"": error.args}).values()
                if any(code < 500 for code, _text in refusals):
                    return  # for now, so these are tried again
                logger.warning("The mail server refused a message to %s", user)
    with exclusive():
        Notification.objects.filter(pk__in=[each.pk for each in news]).update(to_mail=False)


def _message(user: User, news: list[Notification]) -> mail.EmailMessage:
    """Plain text, in the reader's language."""
    with translation.override(user.language or "en"), timezone.override(ZoneInfo(user.time_zone or settings.TIME_ZONE)):
        parts = ["\n".join(filter(None, [str(n), retell(n.detail), settings.SITE_URL + n.url])) for n in news]
        footer = _("To mute this kind of message: %s") % (settings.SITE_URL + path_to("preferences"))
        subject = str(news[0]) if len(news) == 1 else _("%d notifications") % len(news)
    subject, body = f"[Topic Market] {' '.join(subject.split())}", "\n\n".join([*parts, f"-- \n{footer}\n"])
    return mail.EmailMessage(subject, body, to=[user.email], headers={"Auto-Submitted": "auto-generated"})
