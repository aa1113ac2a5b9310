"""Asset sources and their managers."""

from django.utils.translation import gettext_lazy as _

from market.models import AssetSource
from market.services import sources
from workspaces.base import members
from workspaces.base.fields import WholeField
from workspaces.base.forms import ForPlatformAdmins, OperationForm
from workspaces.forms import NamedCreateForm, NamedEditForm
from workspaces.models import User
from workspaces.rights import Right


class SourceCreateForm(ForPlatformAdmins, NamedCreateForm):
    title = _("New asset source")

    def perform(self) -> AssetSource:
        return sources.create_source(actor=self.actor, **self.cleaned_data)


class SourceEditForm(ForPlatformAdmins, NamedEditForm):
    def perform(self) -> AssetSource:
        return sources.edit_source(actor=self.actor, source=self.target, **self.cleaned_data)


class TermForm(OperationForm[AssetSource]):
    title = _("Longest term")
    intro = _("It binds new subscriptions and renewals. Running ones keep their dates.")
    max_term_days = WholeField(label=_("Days"), required=False, help_text=_("Empty: no limit."))

    @classmethod
    def permitted(cls, actor: User, target: AssetSource) -> bool:
        return actor.rights.platform_admin or actor.rights.has(Right.MANAGE_SOURCE, target.pk)

    def prepare(self) -> None:
        self.start_from_target()

    def perform(self) -> AssetSource:
        return sources.set_term(actor=self.actor, source=self.target, **self.cleaned_data)


class AddManagerForm(ForPlatformAdmins, members.SetMemberForm):
    title = _("Add a manager")
    intro = _("Managers list the source's assets, and decide and revoke subscriptions to them.")
    services = sources


class RemoveManagerForm(ForPlatformAdmins, members.RemoveMemberForm):
    title = _("Remove a manager")
    services = sources
