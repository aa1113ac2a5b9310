"""Uploaded files: limits, and downloads that no browser runs."""

import json
from typing import Any, NamedTuple, Self

from django import forms
from django.core.exceptions import RequestDataTooBig, ValidationError
from django.core.files.uploadedfile import UploadedFile
from django.core.files.uploadhandler import TemporaryFileUploadHandler
from django.http import HttpResponse
from django.utils.functional import lazy
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _

MAX_FILE_BYTES = 20 * 1024 * 1024
MAX_FILES = 10


class CappedUploads(TemporaryFileUploadHandler):
    """Only counts what lies past the limit, so that the form can name the file and keep its other fields."""

    def handle_raw_input(self, input_data: Any, meta: Any, content_length: int, *args: Any, **kwargs: Any) -> None:  # type: ignore[override]
        if content_length > (MAX_FILES + 1) * MAX_FILE_BYTES:
            raise RequestDataTooBig

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        if start < MAX_FILE_BYTES:
            self.file.write(raw_data)


class Upload(NamedTuple):
    name: str
    data: bytes

    @classmethod
    def of(cls, file: UploadedFile, most: int = MAX_FILE_BYTES) -> Self:
        name = "".join(filter(str.isprintable, file.name or "")).strip() or "file"
        if not file.size:
            raise ValidationError(_("“%s” is empty.") % name)
        if file.size > most:
            raise ValidationError(too_large(most) % {"name": name})
        return cls(name, file.read())

    def text(self) -> str:
        try:
            return self.data.decode(json.detect_encoding(self.data))
        except UnicodeDecodeError:
            raise ValidationError(_("“%s” is not UTF-8 text. Save it as UTF-8.") % self.name) from None


def too_large(most: int) -> str:
    return _("“%%(name)s” is larger than %d MB.") % (most >> 20)


class FilesField(forms.Field):
    """Gives a list of `Upload`."""

    def __init__(self, *, many: bool = True, most: int = MAX_FILE_BYTES, **kwargs: Any) -> None:
        attributes = {"multiple": many, "data-most": most, "data-too-large": lazy(too_large, str)(most)}
        super().__init__(**{"required": False, "widget": _FilesInput(attributes), **kwargs})
        self.most = most

    def to_python(self, value: Any) -> list[Upload]:
        return [Upload.of(file, self.most) for file in value or ()]


class _FilesInput(forms.FileInput):
    allow_multiple_selected = True


def download(name: str, data: bytes, content_type: str = "application/octet-stream") -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, name), "Content-Security-Policy": "sandbox"}
    return HttpResponse(data, content_type=content_type, headers=headers)
