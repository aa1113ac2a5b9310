"""A form for each service. The pages and the admin show the same ones."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, ClassVar

from django import forms
from django.contrib import messages
from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from workspaces.base.uploads import FilesField
from workspaces.errors import ConflictError, UnavailableError
from workspaces.models import User, Workspace
from workspaces.rights import Right

_("- Select an option -")  # Django's own, which its Chinese catalogue lacks


class OperationForm[T](forms.Form):
    """Parses input for one service, which alone decides whether it is allowed and valid."""

    title: ClassVar[StrOrPromise]  # on the button that leads here
    submit: StrOrPromise = _("Save")
    done: StrOrPromise = _("Saved.")
    level = messages.SUCCESS  # of that message
    intro: StrOrPromise = ""
    folded: Sequence[str] = ()  # fields that most people leave alone
    template_name_page: ClassVar[str] = "base/operation.html"
    danger: ClassVar[bool] = False
    removes_target: ClassVar[bool] = False
    to_confirm: Sequence[str] = ()

    def __init__(self, data: Any = None, *, actor: User, target: T, initial: Any = None, files: Any = None) -> None:
        super().__init__(data, files, initial=initial, label_suffix="")
        self.actor = actor
        self.target = target
        self.prepare()

    @classmethod
    def permitted(cls, actor: User, target: T) -> bool:
        """Whether the actor's roles allow the form to be shown."""
        raise NotImplementedError

    @classmethod
    def applies(cls, target: T) -> bool:
        """Whether the target's state is one in which to offer it."""
        return True

    @classmethod
    def offered(cls, actor: User, target: T) -> bool:
        return cls.applies(target) and cls.permitted(actor, target)

    def prepare(self) -> None:
        """Set choices and initial values."""

    def consequences(self) -> list[str]:
        """What the actor should know before confirming."""
        return []

    def perform(self) -> Any:
        """Call the service, and give the object to go to next."""
        raise NotImplementedError

    def folded_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.folded]

    def unfolds(self) -> bool:
        return any(field.errors or field.value() for field in self.folded_fields())

    def next_url(self) -> str | None:
        """Where to go afterwards, if not to the object that `perform` gave or to the target."""
        return None

    def reload_on_change(self, name: str) -> None:
        """Show the form afresh, with what was typed, when this field changes what the others offer."""
        self.fields[name].widget.attrs["data-reloads"] = True

    def start_from_target(self) -> None:
        self.initial = {name: getattr(self.target, name) for name in self.fields if hasattr(self.target, name)}

    def limit(self, name: str, choices: Any) -> None:
        field: Any = self.fields[name]
        field.queryset = choices
        if len(choices[:2]) == 1:
            field.empty_label = None

    def foresee(self) -> list[str]:
        """What follows from what was typed. If there is anything, it is shown first, and has to be confirmed."""
        return []

    def run(self) -> Any:
        """Perform, unless the service refuses or there is something `to_confirm` first."""
        with errors_on(self):
            lines = self.foresee()
            self.seal = hashlib.sha256(repr([lines, self._typed()]).encode()).hexdigest()
            if not lines or self.data.get("confirmed") == self.seal:
                return self.perform()
            self.to_confirm = lines
        return None

    def _typed(self) -> list[Any]:
        return [field.data for field in self if not isinstance(field.field, FilesField)]


class ForPlatformAdmins(OperationForm[Any]):
    @classmethod
    def permitted(cls, actor: User, target: Any) -> bool:
        return actor.rights.platform_admin


class ForWorkspaceDevelopers(OperationForm[Any]):
    @classmethod
    def permitted(cls, actor: User, target: Workspace) -> bool:
        return actor.rights.has(Right.DEVELOP, target.pk)


@contextmanager
def errors_on(form: forms.Form) -> Iterator[None]:
    """Put a service's refusal on the form."""
    try:
        yield
    except ValidationError as error:
        found = error.message_dict if hasattr(error, "error_dict") else {NON_FIELD_ERRORS: error.messages}
        for name, texts in found.items():
            form.add_error(name if name in form.fields else None, ValidationError(texts))
    except (ConflictError, UnavailableError) as error:
        form.add_error(None, str(error))
