from datetime import timedelta

from celery import shared_task
from django.conf import settings
from django.contrib.auth.tokens import default_token_generator
from django.core import mail
from django.core.management import call_command
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.http import urlsafe_base64_encode
from django.utils.translation import gettext as _

from workspaces.models import AuditEntry, User
from workspaces.writes import exclusive, record

_PAUSE = timedelta(minutes=5)  # between two links to one user


@shared_task(name="accounts.send_reset")
def send_reset(email: str) -> None:
    for user in User.objects.filter(email__iexact=email, is_active=True):
        sent = AuditEntry.objects.filter(object_type="user", object_id=user.pk, action="user.reset_sent")
        with exclusive():
            if not user.has_usable_password() or sent.filter(at__gt=timezone.now() - _PAUSE).exists():
                continue
            record(None, "user.reset_sent", user)
        path = reverse(
            "reset", args=[urlsafe_base64_encode(str(user.pk).encode()), default_token_generator.make_token(user)]
        )
        with translation.override(user.language or "en"):
            text = _("To set a new password for %s, open this link within an hour. If you didn't ask, ignore it.")
            body = f"{text % user}\n\n{settings.SITE_URL}{path}\n"
            mail.send_mail(f"[Topic Market] {_('Set password')}", body, None, [user.email])


@shared_task(name="accounts.clear_sessions")
def clear_sessions() -> None:
    call_command("clearsessions", skip_checks=True)
