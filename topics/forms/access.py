from django.utils.translation import gettext_lazy as _

from topics.forms.topics import ForOwners, permission_field
from topics.models import Credential, Grant
from topics.services import credentials, grants
from workspaces.base.fields import SlugChoiceField, comment_field
from workspaces.base.forms import OperationForm
from workspaces.models import User, Workspace
from workspaces.rights import Right


class ShareForm(ForOwners):
    title = submit = _("Share")
    intro = _("With another workspace of your organization. To reach other organizations, publish the topic.")
    done = _("Shared.")
    workspace = SlugChoiceField(label=_("Workspace"))
    permission = permission_field()

    def prepare(self) -> None:
        neighbours = Workspace.objects.for_user(self.actor).filter(organization=self.target.workspace.organization_id)
        self.limit("workspace", neighbours.exclude(pk=self.target.workspace_id))

    def perform(self) -> None:
        grants.share(actor=self.actor, topic=self.target, **self.cleaned_data)


class ChangeGrantForm(OperationForm[Grant]):
    title = _("Change")
    permission = permission_field()

    @classmethod
    def permitted(cls, actor: User, target: Grant) -> bool:
        return actor.rights.has(Right.OWN, target.topic.workspace_id)

    @classmethod
    def applies(cls, target: Grant) -> bool:
        return not target.ended_at and target.kind != Grant.Kind.SUBSCRIPTION

    def prepare(self) -> None:
        self.start_from_target()

    def perform(self) -> object:
        return grants.change_grant(actor=self.actor, grant=self.target, **self.cleaned_data).topic


class RevokeGrantForm(OperationForm[Grant]):
    title = submit = _("Revoke")
    done = _("Revoked.")
    danger = True
    comment = comment_field()

    @classmethod
    def permitted(cls, actor: User, target: Grant) -> bool:
        return bool(actor.rights.ids(Right.OWN) & {target.topic.workspace_id, target.workspace_id})

    @classmethod
    def applies(cls, target: Grant) -> bool:
        return not target.ended_at and target.kind == Grant.Kind.SHARE

    def consequences(self) -> list[str]:
        return [_("Kafka refuses the clients of %s within a moment.") % self.target.workspace]

    def perform(self) -> object:
        return grants.revoke(actor=self.actor, grant=self.target, **self.cleaned_data).topic


class RetryCredentialForm(OperationForm[Credential]):
    title = submit = _("Try again")
    intro = _("Do this once the reason for the refusal has been dealt with on the cluster.")
    done = _("Trying again.")

    @classmethod
    def permitted(cls, actor: User, target: Credential) -> bool:
        return actor.rights.platform_admin or actor.rights.has(Right.OWN, target.workspace_id)

    @classmethod
    def applies(cls, target: Credential) -> bool:
        return target.state == Credential.State.REFUSED

    def consequences(self) -> list[str]:
        return [self.target.sync_error]

    def perform(self) -> Credential:
        return credentials.retry_credential(actor=self.actor, credential=self.target)
