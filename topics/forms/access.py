from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from topics.forms.fields import expiry_field, ips_field, permission_field
from topics.forms.topics import ForDevelopers, ForOwners
from topics.models import ApplicationPrefix, Cluster, Grant, Permission, Topic
from topics.services import diagnosis, grants, prefixes
from topics.services.rotation import may_operate
from workspaces.base.fields import ListField, SlugChoiceField, comment_field
from workspaces.base.forms import ForWorkspaceDevelopers, OperationForm
from workspaces.models import User, Workspace
from workspaces.rights import Right


class TermsForm(OperationForm[Any]):
    field_order = ["workspace"]
    permission = permission_field()
    ips = ips_field(label=_("IP list (optional)"))
    groups = ListField(
        label=_("Named consumer groups (optional)"),
        required=False,
        max_length=5000,
        help_text=_("Only for groups outside the workspace's own prefix, such as <topic>:<id>."),
    )

    expires_at = expiry_field()


class ShareForm(ForOwners, TermsForm):
    title = submit = _("Share")
    intro = _("With a workspace of your organization. To reach other organizations, publish the topic.")
    done = _("Shared.")
    workspace = SlugChoiceField(label=_("Workspace"))

    def prepare(self) -> None:
        topic = self.target
        neighbours = Workspace.objects.for_user(self.actor).filter(organization=topic.workspace.organization_id)
        has_own = topic.grants.standing().filter(kind=Grant.Kind.OWN).exists()
        self.limit("workspace", neighbours.exclude(pk=topic.workspace_id) if has_own else neighbours)

    def perform(self) -> None:
        grants.share(actor=self.actor, topic=self.target, **self.cleaned_data)


class RequestAccessForm(ForDevelopers, TermsForm):
    title = submit = _("Request access")
    intro = _("The topic's owners decide.")
    done = _("Your request is in review.")
    workspace = SlugChoiceField(label=_("Workspace"))
    permission = permission_field(initial=Permission.CONSUME)
    reason = comment_field(label=_("Purpose"))

    @staticmethod
    def _askers(actor: User, topic: Topic) -> Any:
        own = Workspace.objects.for_user(actor).where(actor, Right.DEVELOP)
        return own.filter(organization=topic.workspace.organization_id)

    @classmethod
    def permitted(cls, actor: User, target: Topic) -> bool:
        return bool(cls._askers(actor, target).exists())

    @classmethod
    def offered(cls, actor: User, target: Topic) -> bool:
        return super().offered(actor, target) and not actor.rights.has(Right.OWN, target.workspace_id)

    def prepare(self) -> None:
        self.limit("workspace", self._askers(self.actor, self.target))

    def perform(self) -> object:
        return grants.request_access(actor=self.actor, topic=self.target, **self.cleaned_data)


class ChangeGrantForm(TermsForm):
    title = _("Change")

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
        return diagnosis.revocation_impact(self.target)

    def perform(self) -> object:
        return grants.revoke(actor=self.actor, grant=self.target, **self.cleaned_data).topic


class DiagnosisForm(OperationForm[Workspace]):
    title = _("Why am I denied?")
    topic = forms.CharField(label=_("Topic"), max_length=300)
    cluster = SlugChoiceField(label=_("Cluster"), empty_label=None, required=False)
    action = forms.ChoiceField(
        label=_("Action"), choices=[each for each in Permission.choices if each[0] != Permission.BOTH]
    )
    group = forms.CharField(label=_("Consumer group"), max_length=300, required=False)
    transactional_id = forms.CharField(label=_("Transactional ID"), max_length=300, required=False)
    address = forms.CharField(label=_("Client's address"), max_length=100, required=False)

    def prepare(self) -> None:
        self.limit("cluster", Cluster.objects.for_user(self.actor))

    def perform(self) -> diagnosis.Diagnosis:
        return diagnosis.diagnose(actor=self.actor, workspace=self.target, **self.cleaned_data)


class RequestPrefixForm(ForWorkspaceDevelopers):
    title = submit = _("Ask for a prefix")
    intro = _("Kafka Streams, Connect and Canal make their own topics. A platform admin can allow that under a prefix.")
    done = _("Your request is in review.")
    prefix = forms.CharField(  # type: ignore[assignment]
        label=_("Prefix"), max_length=250, help_text=_("For Kafka Streams: the application.id, followed by “-”.")
    )
    cluster = SlugChoiceField(label=_("Cluster"), empty_label=None)
    reason = comment_field(label=_("Purpose"))

    def prepare(self) -> None:
        self.limit("cluster", Cluster.objects.for_user(self.actor).open_to(self.target))
        self.initial.setdefault("prefix", f"{self.target.prefix}app-")

    def perform(self) -> ApplicationPrefix:
        return prefixes.request_prefix(actor=self.actor, workspace=self.target, **self.cleaned_data)


class EndPrefixForm(OperationForm[ApplicationPrefix]):
    title = submit = _("End")
    intro = _("The application loses its rights under the prefix. The topics that it made stay on Kafka.")
    danger = True
    comment = comment_field()

    @classmethod
    def permitted(cls, actor: User, target: ApplicationPrefix) -> bool:
        return may_operate(actor, target.workspace_id)

    @classmethod
    def applies(cls, target: ApplicationPrefix) -> bool:
        return target.state in (target.State.APPROVED, target.State.ACTIVE)

    def perform(self) -> ApplicationPrefix:
        return prefixes.end_prefix(actor=self.actor, prefix=self.target, **self.cleaned_data)
