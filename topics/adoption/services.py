"""Scan, preview, adopt. What is adopted is exactly what was previewed, or nothing."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import IntegrityError
from django.utils.translation import gettext as _

from topics.adoption import planner, recording, survey
from topics.kafka import configs
from topics.kafka.errors import KafkaError
from topics.models import Adoption, Cluster, Sync
from topics.services.credentials import require_open
from topics.services.reading import reading
from workspaces.background import send_on_commit
from workspaces.errors import UnavailableError, invalid
from workspaces.locks import try_lock
from workspaces.models import Organization, User, Workspace
from workspaces.services import roles
from workspaces.services.workspaces import add_workspace, check_not_reserved
from workspaces.text import folded
from workspaces.writes import advance, exclusive, operation, record, reload

KINDS = ("topics", "users", "groups")
MAX_RULES = 20_000
_PATIENCE_SECONDS = 30


def scan_cluster(*, actor: User, cluster: Cluster) -> survey.Scan:
    cluster = reload(actor, cluster)
    actor.rights.require_platform_admin()
    with reading(cluster, _PATIENCE_SECONDS) as wire:
        return survey.scan(wire, cluster)


def preview_adoption(
    *,
    actor: User,
    cluster: Cluster,
    organization: Organization | None = None,
    owners: Sequence[str] = (),
    **assignments: planner.Assignments,
) -> Adoption:
    """`organization` and `owners` are for the workspaces that don't exist yet."""
    actor.rights.require_platform_admin()
    rules: dict[str, Any] = {kind: {k: folded(v) for k, v in assignments.get(kind, {}).items()} for kind in KINDS}
    if not 0 < sum(map(len, rules.values())) <= MAX_RULES:
        raise invalid("topics", _("Assign at least one topic, user or group, and at most %d.") % MAX_RULES)
    rules |= {
        "organization": organization and organization.slug,
        "owners": [roles.find_user(n, "owners").username for n in owners],
    }
    scan = scan_cluster(actor=actor, cluster=cluster)
    return _save_preview(actor=actor, cluster=cluster, rules=rules, preview=_plan(cluster, rules, scan)[1])


@operation
def _save_preview(*, actor: User, cluster: Cluster, rules: dict[str, Any], preview: dict[str, Any]) -> Adoption:
    actor.rights.require_platform_admin()
    return Adoption.objects.create(cluster=cluster, actor=actor, rules=rules, preview=preview)


def _plan(cluster: Cluster, rules: Mapping[str, Any], scan: survey.Scan) -> tuple[planner.Plan, dict[str, Any]]:
    slugs = {slug: kind for kind in KINDS for slug in rules[kind].values()}
    new = _check_workspaces(cluster, slugs, rules["organization"])
    plan = planner.make_plan(scan, survey.known(cluster, slugs), *(rules[kind] for kind in KINDS))
    preview = {kind: getattr(plan, kind) for kind in KINDS} | {
        "new_workspaces": new,
        "grants": len(plan.grants),
        "taken_over": len(plan.taken_over),
        "added": list(map(str, plan.added)),
        "left_alone": list(map(str, plan.left_alone)),
        "notes": plan.notes,
    }
    essence = (
        plan.topics,
        plan.users,
        plan.groups,
        plan.grants,
        plan.added,
        [scan.topics[n].id for n in plan.topics],
        new,
    )
    return plan, preview | {"digest": hashlib.sha256(repr(essence).encode()).hexdigest()}


def _check_workspaces(cluster: Cluster, slugs: Mapping[str, str], organization: str | None) -> list[str]:
    """Gives the IDs of those that have to be made."""
    existing = Workspace.objects.select_related("organization").in_bulk(slugs, field_name="slug")
    home = Organization.objects.filter(slug=organization or "").first()
    for slug, field in slugs.items():
        if slug not in existing and home is None:
            raise invalid(
                "organization", _("There is no workspace “%s”. Choose an organization to create it in.") % slug
            )
        workspace = existing.get(slug) or Workspace(slug=slug, name=slug, organization=home)
        try:
            if workspace.deleted_at:
                raise ValidationError(_("It was deleted, and its ID can't be used again."))
            workspace.clean_fields()
            check_not_reserved(slug)
            require_open(cluster, workspace)
        except ValidationError as error:
            raise invalid(field, f"{slug}: {error.messages[0]}") from None
    return sorted(slugs.keys() - existing.keys())


@operation
def start_adoption(*, actor: User, adoption: Adoption) -> Adoption:
    adoption = reload(actor, adoption, "cluster")
    actor.rights.require_platform_admin()
    advance(actor, "adoption.started", adoption.start, changes={"actor": actor})
    send_on_commit("topics.adopt")
    return adoption


def run_adoptions() -> None:
    """For a worker. One that dies midway has written nothing, and the next takes it up."""
    with try_lock("adopt", 0) as held:
        running = (
            Adoption.objects.filter(state=Adoption.State.RUNNING).select_related("cluster", "actor").order_by("pk")
        )
        while held and (adoption := running.first()):
            try:
                _run(adoption)
            except (ValidationError, UnavailableError, PermissionDenied, IntegrityError) as error:
                problem = " ".join(error.messages) if isinstance(error, ValidationError) else str(error)
                with exclusive():
                    adoption.refresh_from_db()
                    advance(None, "adoption.failed", adoption.fail, comment=problem, changes={"problem": problem})


def _run(adoption: Adoption) -> None:
    cluster, rules = adoption.cluster, adoption.rules
    scan = scan_cluster(actor=adoption.actor, cluster=cluster)
    plan, preview = _plan(cluster, rules, scan)
    if preview["digest"] != adoption.preview["digest"]:
        raise ValidationError(_("The cluster has changed since the preview, so nothing was adopted. Preview it again."))
    settings = _current_overrides(cluster, list(plan.topics))
    with exclusive():
        home = Organization.objects.filter(slug=rules["organization"] or "").first()
        for slug in preview["new_workspaces"]:
            assert home
            owners = [roles.find_user(name, "owners") for name in rules["owners"]]
            add_workspace(adoption.actor, Workspace(organization=home, slug=slug, name=slug), owners)
        slugs = {slug for kind in KINDS for slug in getattr(plan, kind).values()}
        workspaces = Workspace.objects.filter(deleted_at=None).in_bulk(slugs, field_name="slug")
        if len(workspaces) != len(slugs):
            raise ValidationError(_("A workspace was deleted meanwhile, so nothing was adopted."))
        recording.write_rows(adoption, plan, scan, settings, workspaces)
        advance(adoption.actor, "adoption.finished", adoption.finish)
        record(adoption.actor, "cluster.adopted_from", cluster, after={kind: len(preview[kind]) for kind in KINDS})


def _current_overrides(cluster: Cluster, names: list[str]) -> dict[str, dict[str, str]]:
    """They become the topics' settings as they are, policy or not. Throttles belong to a move that is under way."""
    found = {}
    with reading(cluster, _PATIENCE_SECONDS) as wire:
        for name, settings in configs.read(wire, dict.fromkeys(names)).items():
            if isinstance(settings, KafkaError):
                raise settings
            found[name] = {key: value for key, value in configs.overrides(settings).items() if "throttled" not in key}
    return found


def progress(adoption: Adoption) -> dict[str, Any]:
    """Its steps are reading the cluster again, then reading each topic and right back from Kafka."""
    total = len(adoption.preview["topics"])
    live = adoption.topics.exclude(sync=Sync.PENDING).count()
    checking = adoption.state == Adoption.State.DONE and live < total and not adoption.cluster.problem
    step = "recording" if adoption.state == Adoption.State.RUNNING else "checking" if checking else None
    return {"step": step, "topics": total, "checked": live}
