"""Each user's language, time zone and muted notifications."""

from collections.abc import Callable
from zoneinfo import ZoneInfo

from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils import timezone, translation
from django.utils.translation import gettext_lazy as _
from rest_framework import serializers
from rest_framework.request import Request as Call
from rest_framework.response import Response

from approvals.notifications import Event
from workspaces.base.api import Choice, Input, ScopedView
from workspaces.base.forms import OperationForm
from workspaces.models import User
from workspaces.services import accounts


def middleware(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    def serve(request: HttpRequest) -> HttpResponse:
        user = request.user if request.user.is_authenticated else User()
        if user.language:
            translation.activate(user.language)
        timezone.activate(ZoneInfo(user.time_zone or settings.TIME_ZONE))
        try:
            return get_response(request)
        finally:
            timezone.deactivate()

    return serve


class PreferencesForm(OperationForm[None]):
    title = _("Preferences")
    language = forms.ChoiceField(
        label=_("Language"), required=False, choices=[("", _("As the browser asks")), *settings.LANGUAGES]
    )
    time_zone = forms.ChoiceField(
        label=_("Time zone"),
        required=False,
        choices=lambda: [("", settings.TIME_ZONE), *((name, name) for name in accounts.time_zones())],
    )
    muted = forms.MultipleChoiceField(
        label=_("Mute these notifications, here and by e-mail"),
        required=False,
        choices=Event.choices,
        widget=forms.CheckboxSelectMultiple,
    )

    @classmethod
    def permitted(cls, actor: User, target: None) -> bool:
        return True

    def prepare(self) -> None:
        self.initial = {name: getattr(self.actor, name) for name in self.fields}

    def perform(self) -> None:
        user = accounts.set_preferences(actor=self.actor, **self.cleaned_data)
        translation.activate(user.language or translation.get_language() or "en")  # for the confirmation


class Preferences(Input):
    language = Choice(["", *dict(settings.LANGUAGES)], required=False)
    time_zone = serializers.CharField(required=False, allow_blank=True, max_length=64)
    muted = serializers.ListField(child=Choice(Event.values), required=False, max_length=100)


class PreferencesView(ScopedView):
    model = User
    serializer_class = Preferences

    def retrieve(self, request: Call) -> Response:
        return self.give(self.actor)

    def partial_update(self, request: Call) -> Response:
        return self.give(accounts.set_preferences(actor=self.actor, **self.take(Preferences)))
