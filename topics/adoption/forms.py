import re
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from topics.adoption import services
from topics.models import Adoption
from workspaces.base.fields import ListField, LongTextField, SlugChoiceField
from workspaces.base.forms import ForPlatformAdmins
from workspaces.errors import UnavailableError
from workspaces.models import Organization
from workspaces.text import tidy

_LINE = re.compile(r"(.+?)(?:\s*(?:->|→|=>|[,;=])\s*|\s+)([\w-]+)[\s,;]*")


class AssignmentsField(LongTextField):
    """A line for each, as typed or as pasted from a spreadsheet."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(rows=4, required=False, max_length=1_000_000, **kwargs)

    def clean(self, value: Any) -> dict[str, str]:
        found: dict[str, str] = {}
        for number, line in enumerate(map(tidy, super().clean(value).splitlines()), 1):
            if not line.strip(",; \t"):
                continue
            parts = _LINE.fullmatch(line.replace('"', ""))
            if not parts:
                raise forms.ValidationError(_("Line %d needs a name or a prefix*, then a workspace's ID.") % number)
            if found.setdefault(parts[1], parts[2]) != parts[2]:
                raise forms.ValidationError(
                    _("Line %(n)d gives “%(name)s” to a second workspace.") % {"n": number, "name": parts[1]}
                )
        return found


class AdoptForm(ForPlatformAdmins):
    title = _("Move in")
    submit = _("Preview")
    done = _("This is a preview. Nothing has changed yet.")
    intro = _("Assign what is on the cluster to workspaces, a line each: a name or a prefix*, then the workspace's ID.")
    template_name_page = "topics/adopt.html"
    topics = AssignmentsField(label=_("Topics"), help_text=_("For example: orders.* orders"))
    users = AssignmentsField(label=_("Users"), help_text=_("They keep their names, passwords and rights."))
    groups = AssignmentsField(
        label=_("Consumer groups"), help_text=_("A group that only one assigned user has an ACL on follows that user.")
    )
    organization = SlugChoiceField(label=_("Organization for new workspaces"), required=False)
    owners = ListField(label=_("Owners of new workspaces"), required=False, max_length=2000, help_text=_("User names."))

    def prepare(self) -> None:
        self.limit("organization", Organization.objects.for_user(self.actor))

    def found(self) -> dict[str, Any]:
        try:
            scan = services.scan_cluster(actor=self.actor, cluster=self.target)
        except UnavailableError as error:
            return {"problem": error}
        lists = {"topics": list(scan.topics), "users": scan.users, "groups": scan.groups}
        shown = [(field, self.fields[field].label, names) for field, names in lists.items()]
        return {"lists": shown, "acl_count": len(scan.acls), "acls": sorted(scan.acls)[:1000]}

    def perform(self) -> Adoption:
        self.adoption = services.preview_adoption(actor=self.actor, cluster=self.target, **self.cleaned_data)
        return self.adoption

    def next_url(self) -> str | None:
        return self.adoption.get_absolute_url() if hasattr(self, "adoption") else None


class StartForm(ForPlatformAdmins):
    title = submit = _("Adopt")
    done = _("The adoption has started.")

    @classmethod
    def applies(cls, target: Adoption) -> bool:
        return target.state == Adoption.State.PREVIEW

    def consequences(self) -> list[str]:
        counts = {name: len(self.target.preview[name]) for name in (*services.KINDS, "added")}
        return [
            _("The portal manages %(topics)d topics, %(users)d users and %(groups)d groups from now on.") % counts,
            _("It adds %(added)d rights, and removes none.") % counts,
        ]

    def perform(self) -> Adoption:
        return services.start_adoption(actor=self.actor, adoption=self.target)
