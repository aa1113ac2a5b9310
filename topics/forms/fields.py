"""The fields that forms about topics, grants and assets share."""

import re
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from topics.models import Permission
from workspaces.base.fields import ChoicesInput, ListField, LongTextField, MomentField
from workspaces.base.uploads import FilesField
from workspaces.text import tidy


def permission_field(**kwargs: Any) -> forms.ChoiceField:
    defaults: dict[str, Any] = {"label": _("Permission"), "choices": Permission.choices, "initial": Permission.BOTH}
    return forms.ChoiceField(widget=forms.RadioSelect, **defaults | kwargs)


def offer(field: Any, permissions: list[Permission]) -> None:
    field.choices = [(permission.value, permission.label) for permission in permissions]
    field.initial = permissions[0].value


def ips_field(**kwargs: Any) -> ListField:
    about = _(
        "Addresses (10.1.2.3), ranges (10.1.2.0/24) or wildcards (10.1.2.*). They match the address that "
        "the broker sees, which behind a gateway or NAT is not the client's own. Empty: from anywhere."
    )
    return ListField(required=False, max_length=20_000, help_text=about, widget=forms.Textarea({"rows": 2}), **kwargs)


class TagsField(forms.CharField):
    def __init__(self) -> None:
        about = _("Up to 5, with commas between them. Choose one, or type a new one.")
        super().__init__(
            label=_("Tags"), required=False, max_length=500, help_text=about, widget=ChoicesInput(many=True)
        )

    def clean(self, value: Any) -> list[str]:
        return [super().clean(value)]

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, list) else value


def attachments_field() -> FilesField:
    about = _("Up to 20 MB each. Your organization can download them, and everyone once the topic is listed.")
    return FilesField(label=_("Attachments"), help_text=about)


def expiry_field(**kwargs: Any) -> MomentField:
    about = _("Such as 2027-06-30. Empty: it doesn't expire.")
    return MomentField(**{"label": _("Expires"), "required": False, "end_of_day": True, "help_text": about, **kwargs})


class ConfigLinesField(LongTextField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(required=False, max_length=20_000, help_text=_("key=value, a line each."), **kwargs)

    def clean(self, value: Any) -> dict[str, str]:
        found = {}
        for number, line in enumerate(map(tidy, super().clean(value).splitlines()), 1):
            if line and not line.startswith("#"):
                parts = re.fullmatch(r"([\w.]+)\s*[=:\s]\s*(.*?)[,;]?", line)
                if not parts or parts[1] in found:
                    raise forms.ValidationError(
                        _("Line %d must be key=value, with a key that no other line has.") % number
                    )
                found[parts[1]] = parts[2]
        return found
