"""Form fields that take input as people type it."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from workspaces.models.base import MAX_COMMENT, MAX_DESCRIPTION
from workspaces.text import split_list, tidy


class LongTextField(forms.CharField):
    def __init__(self, *, rows: int = 3, **kwargs: Any) -> None:
        super().__init__(widget=forms.Textarea(attrs={"rows": rows}), **kwargs)

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


def description_field(**kwargs: Any) -> LongTextField:
    return LongTextField(label=_("Description"), max_length=MAX_DESCRIPTION, required=False, **kwargs)


def comment_field(**kwargs: Any) -> LongTextField:
    return LongTextField(**{"label": _("Comment"), "max_length": MAX_COMMENT, "required": False, **kwargs})


def reason_field() -> forms.CharField:
    return comment_field(label=_("Note for the approver"))


class ListField(forms.CharField):
    def clean(self, value: Any) -> list[str]:
        return split_list(super().clean(value))

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, list) else value


class MomentField(forms.DateTimeField):
    """A date or a time, year first. With the year last, day and month can't be told apart."""

    default_error_messages = {"invalid": _("Write the year first, as in 2027-01-31 or 2027-01-31 14:30.")}
    _START = re.compile(r"(\d{4})\s*[-/.年]\s*(\d{1,2})\s*[-/.月]\s*(\d{1,2})日?\s*T?\s*(.*)", re.IGNORECASE)

    _CLOCK = re.compile(r"(上午|下午)?\s*(\d{1,2})((?::\d\d){0,2}(?:[.,]\d+)?)\s*([AP]M)?\s*(.*)")

    def __init__(self, *, end_of_day: bool = False, **kwargs: Any) -> None:
        """With `end_of_day`, a date alone means its last millisecond."""
        super().__init__(**kwargs)
        self.end_of_day = end_of_day

    def to_python(self, value: Any) -> datetime | None:
        if isinstance(value, str) and (value := tidy(value)):
            if re.fullmatch(r"[0-9]{10}|[0-9]{13}", value):  # seconds or milliseconds since 1970
                return datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=int(value.ljust(13, "0")))
            if re.match(r"\d{1,2}:\d\d", value):
                value = f"{timezone.localdate()} {value}"
            if not (parts := self._START.fullmatch(value)) or not 1970 <= int(parts[1]) < 3000:
                raise ValidationError(self.error_messages["invalid"], code="invalid")
            year, month, day, clock = parts.groups()
            clock = clock.upper() or ("23:59:59.999" if self.end_of_day else "00:00")
            return self._at(f"{year}-{month:0>2}-{day:0>2}", clock)
        return super().to_python(value)

    def prepare_value(self, value: Any) -> Any:
        return f"{timezone.localtime(value):%Y-%m-%d %H:%M:%S}" if isinstance(value, datetime) else value

    def _at(self, day: str, clock: str) -> datetime | None:
        if not (parts := self._CLOCK.fullmatch(clock)):
            raise ValidationError(self.error_messages["invalid"], code="invalid")
        before, hour, rest, after, zone = parts.groups()
        if half := before or after:
            hour = str(int(hour) % 12 + 12 * (half in ("PM", "下午")))
        local = f"{day} {hour:0>2}{rest or ':00'}"
        # An unescaped "+" reaches a query string as a space.
        if offset := re.fullmatch(r"(?:UTC|GMT|Z)?\s*([+-]?)(\d\d?)(?::?(\d\d))?|UTC|GMT|Z", zone):
            return super().to_python(f"{local}{offset[1] or '+'}{offset[2] or 0:0>2}:{offset[3] or '00'}")
        found = super().to_python(local)
        if found and zone and zone != found.tzname():  # CST means China in one place and Chicago in another
            raise ValidationError(_("“%s” is not the zone shown. Leave it out, or give an offset like +08:00.") % zone)
        return found


class ChoicesInput(forms.TextInput):
    """Free text, with buttons that add what others have typed."""

    def __init__(self, *, many: bool) -> None:
        super().__init__({"autocomplete": "off"})
        self.many = many
        self.suggestions: Iterable[str] = ()


class SlugChoiceField(forms.ModelChoiceField[Any]):
    """Offers nothing until the form's `limit` gives it a scoped queryset."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(None, to_field_name="slug", **kwargs)

    def label_from_instance(self, obj: Any) -> str:
        return obj.name if obj.name.lower() == obj.slug else f"{obj.name} ({obj.slug})"


class WholeField(forms.IntegerField):
    """Digits may be grouped in threes, as the pages show them."""

    widget = forms.TextInput(attrs={"inputmode": "numeric"})

    def to_python(self, value: Any) -> int | None:
        if isinstance(value, str) and re.fullmatch(r"[+-]?\d{1,3}([, _']\d{3})+", value := tidy(value)):
            value = re.sub(r"[, _']", "", value)
        if isinstance(value, str) and "." in value:  # "1.000" could be one or a thousand
            raise ValidationError(_("Give a whole number, with no point and no unit."))
        return super().to_python(value)


class PairsField(LongTextField):
    """Lines of `name: value`."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(rows=2, max_length=20_000, **kwargs)

    def clean(self, value: Any) -> list[tuple[str, str]]:
        pairs = []
        for number, line in enumerate(super().clean(value).splitlines(), 1):
            if parts := re.fullmatch("([^:=\uff1a\uff1d]*[^:=\uff1a\uff1d\\s])\\s*[:=\uff1a\uff1d](.*)", line.strip()):
                pairs.append((parts[1], parts[2].strip()))
            elif line.strip():
                raise ValidationError(_("Line %d must be a name, a colon and a value.") % number)
        return pairs
