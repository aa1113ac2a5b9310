from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from approvals.kinds import Again, Fact, Kind, register
from topics.kinds import LOST_ROLE
from topics.relays import allowing
from topics.relays.models import AllowedHost
from workspaces.models import User
from workspaces.rights import Right
from workspaces.writes import advance


@register
class PushHost(Kind[AllowedHost]):
    code = allowing.HOST
    label = _("A host for pushes")

    def subjects(self) -> QuerySet[AllowedHost]:
        return AllowedHost.objects.select_related("workspace")

    def facts(self, subject: AllowedHost) -> list[Fact]:
        return [(_("Workspace"), subject.workspace), (_("Host or range"), subject.host)]

    def effect(self, subject: AllowedHost) -> StrOrPromise:
        return _("The workspace may then push all that it can consume to there, from the relay machines.")

    def again(self, subject: AllowedHost) -> Again:
        return Again("workspace-ask-host", subject.workspace, {"host": subject.host})

    def objection(self, subject: AllowedHost, requester: User) -> StrOrPromise | None:
        return None if requester.rights.has(Right.DEVELOP, subject.workspace_id) else LOST_ROLE

    def approve(self, actor: User, subject: AllowedHost, **options: Any) -> None:
        allowing.allow(actor, subject)

    def reject(self, actor: User, subject: AllowedHost) -> None:
        self.cancel(actor, subject)

    def cancel(self, actor: User | None, subject: AllowedHost) -> None:
        advance(actor, "push_host.refused", subject.end)
