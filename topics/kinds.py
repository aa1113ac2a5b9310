"""The kinds of request about topics, access and application prefixes."""

from typing import Any

from django import forms
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from approvals.kinds import Again, Fact, Kind, register
from topics.forms.creating import values_of
from topics.models import Action, ApplicationPrefix, Cluster, Grant, Permission, Proposal, Sync, Terms, Topic
from topics.services import clusters, config, creating, effects, grants, prefixes, rules, topics
from workspaces.models import User, WorkspaceMember
from workspaces.rights import Right
from workspaces.text import stamp
from workspaces.writes import advance

NOT_USABLE = _("The topic is no longer on Kafka.")
LOST_ROLE = _("The requester no longer has the role that the request needs.")


def terms_facts(terms: Terms) -> list[Fact]:
    facts: list[Fact] = [(_("Permission"), Permission(terms.permission).label)]
    lists = ((_("IP list"), terms.ips), (_("Consumer groups"), terms.groups))
    facts += [(label, ", ".join(items)) for label, items in lists if items]
    return [*facts, (_("Expires"), stamp(terms.expires_at))] if terms.expires_at else facts


class _AboutTopic(Kind[Proposal]):
    right = Right.DEVELOP  # what the requester must still hold in the workspace that asks

    def subjects(self) -> QuerySet[Proposal]:
        return Proposal.objects.select_related("topic__workspace", "topic__cluster", "party__organization", "request")

    def result(self, subject: Proposal) -> Any:
        return subject.topic

    def facts(self, subject: Proposal) -> list[Fact]:
        return [(_("Workspace"), subject.party), (_("Cluster"), subject.topic.cluster), *self.asks(subject)]

    def asks(self, subject: Proposal) -> list[Fact]:
        return []

    def objection(self, subject: Proposal, requester: User) -> StrOrPromise | None:
        subject.topic.refresh_from_db()  # another approval of the same batch may have changed it
        if not subject.topic.is_usable and subject.topic.state != Topic.State.REQUESTED:
            return NOT_USABLE
        return None if requester.rights.has(self.right, subject.request.workspace_id) else LOST_ROLE

    def reject(self, actor: User, subject: Proposal) -> None:
        self.cancel(actor, subject)

    def cancel(self, actor: User | None, subject: Proposal) -> None:
        """Nothing was done yet, so there is nothing to undo."""

    def settings_of(self, subject: Proposal, user: User) -> str | None:
        held = subject.topic.grants.standing().filter(workspace=subject.party).exclude(kind=Grant.Kind.SUBSCRIPTION)
        grant = held.last() if user.rights.has(Right.DEVELOP, subject.party_id) else None
        return grant.get_absolute_url() if grant else None


@register
class Create(_AboutTopic):
    code = Action.CREATE.value
    label = Action.CREATE.label
    has_options = True

    def subjects(self) -> QuerySet[Proposal]:
        return super().subjects().prefetch_related("topic__owners")

    def asks(self, subject: Proposal) -> list[Fact]:
        topic = subject.topic
        facts: list[Fact] = [
            (_("Order"), _("Ordered") if topic.ordered else _("Concurrent")),
            (_("Partitions"), topic.partitions),
            (_("Producer IP list"), ", ".join(subject.terms["ips"])),
            (_("Daily volume"), topic.daily_volume),
            (_("Peak rate"), topic.peak_rate),
            (_("Owners"), ", ".join(map(str, topic.owners.all()))),
            (_("Configuration"), ", ".join(f"{key}={value}" for key, value in topic.config.items())),
            (_("Description"), topic.description),
        ]
        return [fact for fact in facts if fact[1]]

    def options(self, subject: Proposal) -> dict[str, forms.Field]:
        candidates = list(Cluster.objects.open_to(subject.party))
        load, wording = clusters.load(candidates), _("%(name)s: %(topics)d topics, %(partitions)d partitions")
        choices = [
            (each.slug, wording % {"name": each.name, "topics": load[each.pk][0], "partitions": load[each.pk][1]})
            for each in candidates
        ]
        topic = subject.topic
        return {
            "cluster": forms.ChoiceField(
                label=_("Cluster"), choices=choices, initial=topic.cluster.slug, widget=forms.RadioSelect
            ),
            "partitions": forms.IntegerField(label=_("Partitions"), initial=topic.partitions),
        }

    def approve(self, actor: User, subject: Proposal, **options: Any) -> None:
        cluster = Cluster.objects.get(slug=options["cluster"])
        creating.approve_topic(actor, subject.topic, Terms.load(subject.terms), cluster, options["partitions"])

    def effect(self, subject: Proposal) -> StrOrPromise:
        return _("The topic is created on Kafka, and only %s may use it.") % subject.party

    def again(self, subject: Proposal) -> Again:
        topic = subject.topic
        where = {"cluster": topic.cluster.slug, "replicas": topic.replicas}
        return Again("workspace-new-topic", subject.party, values_of(topic) | subject.terms | where)

    def cancel(self, actor: User | None, subject: Proposal) -> None:
        advance(actor, "topic.rejected", subject.topic.reject, changes={"sync": Sync.LIVE})

    def panel(self, subject: Proposal, user: User) -> str | None:
        return self.settings_of(subject, user)


@register
class Expand(_AboutTopic):
    code = Action.EXPAND.value
    label = Action.EXPAND.label
    hits_others = True

    def effect(self, subject: Proposal) -> StrOrPromise:
        return _("Kafka adds partitions for good, and keys move to other ones.")

    def hits(self, subject: Proposal) -> list[str]:
        return effects.users_of(subject.topic)

    def again(self, subject: Proposal) -> Again:
        return Again("topic-expand", subject.topic, subject.terms)

    def asks(self, subject: Proposal) -> list[Fact]:
        before = f"{subject.topic.partitions} → " if subject.request.is_pending else ""
        return [(_("Partitions"), f"{before}{subject.terms['partitions']}")]

    def approve(self, actor: User, subject: Proposal, **options: Any) -> None:
        topics.add_partitions(actor, subject.topic, subject.terms["partitions"])


@register
class Configure(_AboutTopic):
    code = Action.CONFIGURE.value
    label = Action.CONFIGURE.label
    hits_others = True

    def effect(self, subject: Proposal) -> StrOrPromise:
        return _("These keys are written to Kafka: %s.") % ", ".join(subject.terms)

    def hits(self, subject: Proposal) -> list[str]:
        return effects.loss_by(subject.topic, subject.terms) or effects.users_of(subject.topic)

    def again(self, subject: Proposal) -> Again:
        lines = "\n".join(f"{key}={value}" for key, value in subject.terms.items() if value is not None)
        removed = [key for key, value in subject.terms.items() if value is None]
        return Again("topic-configure", subject.topic, {"config": lines, "remove": removed})

    def asks(self, subject: Proposal) -> list[Fact]:
        unset = _("(no override)")
        current = subject.topic.config
        return [
            (key, f"{current.get(key, unset)} → " * subject.request.is_pending + str(unset if value is None else value))
            for key, value in subject.terms.items()
        ]

    def approve(self, actor: User, subject: Proposal, **options: Any) -> None:
        topic = subject.topic
        config.write_config(actor, topic, rules.parse_config(topic.cluster, topic.replicas, subject.terms))


@register
class Delete(_AboutTopic):
    code = Action.DELETE.value
    label = Action.DELETE.label
    right = Right.OWN

    hits_others = True

    def effect(self, subject: Proposal) -> StrOrPromise:
        return _("Its records are lost for good, and all access to it ends.")

    def hits(self, subject: Proposal) -> list[str]:
        return effects.users_of(subject.topic) + topics.deletion_impact(subject.topic)

    def again(self, subject: Proposal) -> Again:
        return Again("topic-delete", subject.topic, {})

    def approve(self, actor: User, subject: Proposal, **options: Any) -> None:
        topics.start_deleting(actor, subject.topic)


@register
class Handover(_AboutTopic):
    code = topics.HANDOVER
    label = _("Take over a topic")
    decider_right = Right.OWN
    hits_others = True
    right = Right.OWN

    def find_deciders(self) -> QuerySet[Any]:
        owners = User.objects.filter(
            workspacemember_roles__role=WorkspaceMember.Role.OWNER,
            workspacemember_roles__scope__proposals__request__kind=self.code,
        )
        return owners.annotate(request_id=F("workspacemember_roles__scope__proposals__request"))

    def facts(self, subject: Proposal) -> list[Fact]:
        topic = subject.topic
        return [
            (_("New owner"), f"{subject.party} ({subject.party.organization.name})"),
            (_("Cluster"), topic.cluster),
            (_("Partitions"), topic.partitions),
            *([(_("Description"), topic.description)] if topic.description else []),
        ]

    def approve(self, actor: User, subject: Proposal, **options: Any) -> None:
        topics.hand_over(actor, subject.topic, subject.party)

    def effect(self, subject: Proposal) -> StrOrPromise:
        return effects.opening(subject.party, subject.topic, Permission.BOTH)

    def hits(self, subject: Proposal) -> list[str]:
        topic = subject.topic
        abroad = subject.party.organization_id != topic.workspace.organization_id
        return [_("The right of %s on it ends.") % topic.workspace, *(topics.deletion_impact(topic) if abroad else ())]

    def again(self, subject: Proposal) -> Again:
        return Again("topic-handover", subject.topic, {"workspace": subject.party.slug})


@register
class Access(_AboutTopic):
    code = grants.ACCESS
    label = _("Access to a topic")
    decider_right = Right.DEVELOP

    def find_deciders(self) -> QuerySet[Any]:
        role = "workspacemember_roles"
        members = User.objects.filter(**{f"{role}__scope__topics__proposals__request__kind": self.code})
        members = members.annotate(request_id=F(f"{role}__scope__topics__proposals__request"))
        members = members.annotate(topic_id=F(f"{role}__scope__topics"), held_role=F(f"{role}__role"))
        named = Topic.owners.through.objects.filter(topic=OuterRef("topic_id"), user=OuterRef("pk"))
        roles = WorkspaceMember.Role
        return members.filter(Q(held_role=roles.OWNER) | Q(Exists(named), held_role=roles.DEVELOPER))

    def asks(self, subject: Proposal) -> list[Fact]:
        return terms_facts(Terms.load(subject.terms))

    def effect(self, subject: Proposal) -> StrOrPromise:
        return effects.opening(subject.party, subject.topic, subject.terms["permission"])

    def hits(self, subject: Proposal) -> list[str]:
        return effects.acl_changes(subject.topic, subject.party, gained=Terms.load(subject.terms))

    def again(self, subject: Proposal) -> Again:
        values = Terms.load(subject.terms)._asdict() | {"workspace": subject.party.slug}
        return Again("topic-request-access", subject.topic, values)

    def approve(self, actor: User, subject: Proposal, **options: Any) -> None:
        grants.give_share(actor, subject.topic, subject.party, Terms.load(subject.terms))

    def panel(self, subject: Proposal, user: User) -> str | None:
        return self.settings_of(subject, user)


@register
class Prefix(Kind[ApplicationPrefix]):
    code = prefixes.PREFIX
    label = _("Application prefix")

    def subjects(self) -> QuerySet[ApplicationPrefix]:
        return ApplicationPrefix.objects.select_related("workspace", "cluster")

    def facts(self, subject: ApplicationPrefix) -> list[Fact]:
        return [(_("Workspace"), subject.workspace), (_("Cluster"), subject.cluster)]

    def effect(self, subject: ApplicationPrefix) -> StrOrPromise:
        return _("The workspace may create, use and delete topics under it, outside the cluster's policy.")

    def again(self, subject: ApplicationPrefix) -> Again:
        values = {"prefix": subject.prefix, "cluster": subject.cluster.slug}
        return Again("workspace-new-prefix", subject.workspace, values)

    def objection(self, subject: ApplicationPrefix, requester: User) -> StrOrPromise | None:
        return None if requester.rights.has(Right.DEVELOP, subject.workspace_id) else LOST_ROLE

    def approve(self, actor: User, subject: ApplicationPrefix, **options: Any) -> None:
        prefixes.approve_prefix(actor, subject)

    def reject(self, actor: User, subject: ApplicationPrefix) -> None:
        self.cancel(actor, subject)

    def cancel(self, actor: User | None, subject: ApplicationPrefix) -> None:
        advance(actor, "prefix.rejected", subject.reject)
