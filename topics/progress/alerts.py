"""Alerts that a workspace sets on its groups. Each is sent once when it starts, and once when it ends."""

from collections import defaultdict
from collections.abc import Mapping

from django.utils.translation import gettext as _

from approvals.notifications import Event, notify, team_of
from topics.models import Cluster
from topics.progress.judging import Status
from topics.progress.models import Alert, Group, Progress
from workspaces.errors import ConflictError, invalid
from workspaces.models import User, Workspace
from workspaces.rights import Right
from workspaces.writes import create, operation, record, reload

MAX_ALERTS = 100
_WITH_THRESHOLD = (Alert.When.LAG, Alert.When.LAG_SECONDS)


@operation
def add_alert(*, actor: User, workspace: Workspace, when: str, threshold: int | None = None, group: str = "") -> Alert:
    workspace = reload(actor, workspace)
    actor.rights.require(Right.DEVELOP, workspace.pk)
    if when in _WITH_THRESHOLD and threshold is None:
        raise invalid("threshold", _("Give the number above which to alert."))
    if when not in _WITH_THRESHOLD and threshold is not None:
        raise invalid("threshold", _("This kind of alert takes no number."))
    if group and not group.startswith(workspace.prefix):
        named = workspace.group_claims.filter(name=group).exists()
        if not named and not Group.objects.filter(workspace=workspace, name=group).exists():
            raise invalid("group", _("This is not one of the workspace's groups."))
    if workspace.alerts.count() >= MAX_ALERTS:
        raise ConflictError(_("A workspace has at most %d alerts.") % MAX_ALERTS)
    alert = Alert(workspace=workspace, group=group, when=when, threshold=threshold)
    return create(actor, "alert.created", alert, "group", "when", "threshold")


@operation
def remove_alert(*, actor: User, alert: Alert) -> None:
    alert = reload(actor, alert, "workspace")
    actor.rights.require(Right.DEVELOP, alert.workspace_id)
    record(actor, "alert.removed", alert)
    alert.delete()


def holds(alert: Alert, row: Progress, *, firing: bool) -> bool:
    """What is unknown changes nothing. One that fires ends only well below its threshold, so that it doesn't flap."""
    if alert.when in _WITH_THRESHOLD:
        value = row.lag if alert.when == Alert.When.LAG else row.lag_seconds
        above = value is not None and value > (alert.threshold or 0) * (0.8 if firing else 1)
        return above or (firing and (value is None or row.incomplete))
    if row.status == Status.UNKNOWN and (row.incomplete or row.lag is None):
        return firing
    return bool(row.risk) if alert.when == Alert.When.RETENTION else row.status in (Status.STALLED, Status.STOPPED)


def check_alerts(cluster: Cluster) -> None:
    """After a poll, inside its transaction."""
    alerts = list(Alert.objects.select_related("workspace"))
    if not alerts:
        return
    watched = Progress.objects.filter(
        group__cluster=cluster, group__workspace__in={each.workspace_id for each in alerts}
    )
    held = set(cluster.grants.standing().filter(workspace__alerts__isnull=False).values_list("workspace", "topic"))
    rows = defaultdict(list)
    for row in watched.whole().defer("packed", "log__packed", "group__packed"):
        if (row.group.workspace_id, row.log.topic_id) in held or row.log.application_id == row.group.workspace_id:
            rows[row.group.workspace_id].append(row)
    for alert in alerts:
        here = {
            f"{cluster.pk}:{row.pk}": row for row in rows[alert.workspace_id] if alert.group in ("", row.group.name)
        }
        firing = {key: name for key, name in alert.firing.items() if not key.startswith(f"{cluster.pk}:")}
        firing |= {key: str(row)[:400] for key, row in here.items() if holds(alert, row, firing=key in alert.firing)}
        if firing != alert.firing:
            _tell(alert, firing, here)


def _tell(alert: Alert, firing: dict[str, str], rows: Mapping[str, Progress]) -> None:
    team, detail = team_of(alert.workspace), f"{alert.get_when_display()} {alert.threshold or ''}".strip()
    for key, name in (alert.firing | firing).items():
        if (key in firing) != (key in alert.firing):
            event = Event.ALERT_STARTED if key in firing else Event.ALERT_ENDED
            notify(team, event, name, rows.get(key, alert).get_absolute_url(), detail)
    Alert.objects.filter(pk=alert.pk).update(firing=firing)
