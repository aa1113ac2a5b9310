"""Deprecating an asset: it takes no new subscriptions, and at its end date it is withdrawn."""

from datetime import datetime

from django.core.exceptions import PermissionDenied
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from approvals.notifications import Event, notify, team_of
from market.models import Asset
from market.services.assets import cancel_waiting, close_asset
from topics.services.expiry import NOTICE
from workspaces.errors import ConflictError, invalid
from workspaces.models import User
from workspaces.text import stamp
from workspaces.writes import edit, exclusive, operation, reload, wrong_state


@operation
def deprecate(
    *, actor: User, asset: Asset, ends_at: datetime, successor: Asset | None = None, comment: str = ""
) -> Asset:
    asset = _tended(actor, asset)
    if ends_at <= timezone.now():
        raise invalid("ends_at", _("This time has passed."))
    if successor and (successor.pk == asset.pk or not reload(actor, successor).takes_subscriptions):
        raise invalid("successor", _("Choose another asset that takes subscriptions."))
    asset.reminded = ends_at <= timezone.now() + NOTICE
    asset.save(update_fields=["reminded"])
    edit(actor, "asset.deprecated", asset, {"ends_at": ends_at, "successor": successor, "end_notice": comment})
    cancel_waiting(actor, asset, _("The asset was deprecated."))
    _announce(asset)
    return asset


@operation
def reprieve(*, actor: User, asset: Asset) -> Asset:
    asset = _tended(actor, asset)
    if not asset.ends_at:
        raise ConflictError(_("The asset is not deprecated."))
    edit(actor, "asset.reprieved", asset, {"ends_at": None, "successor": None, "end_notice": ""})
    notify(_audience(asset), Event.REPRIEVED, asset, asset.get_absolute_url())
    return asset


def end_due() -> None:
    now = timezone.now()
    due = Asset.objects.current().filter(Q(ends_at__lte=now) | Q(ends_at__lte=now + NOTICE, reminded=False))
    for pk in due.values_list("pk", flat=True):
        with exclusive():
            for asset in due.filter(pk=pk):
                if asset.ends_at and asset.ends_at <= now:
                    close_asset(None, asset, _("The asset has reached its end date."))
                else:
                    Asset.objects.filter(pk=pk).update(reminded=True)
                    _announce(asset)


def _tended(actor: User, asset: Asset) -> Asset:
    asset = reload(actor, asset, "topic__workspace")
    if not asset.is_tended_by(actor):
        raise PermissionDenied(_("Only an owner of the workspace or a manager of the asset source may do this."))
    if asset.state not in (Asset.State.LISTED, Asset.State.DELISTED):
        raise wrong_state(asset)
    return asset


def _audience(asset: Asset) -> list[int]:
    return team_of(asset.topic.workspace_id, *asset.subscriptions.active().values_list("workspace", flat=True))


def _announce(asset: Asset) -> None:
    lines = [_("Its subscriptions end at %s.") % stamp(asset.ends_at)]
    lines += [_("Its successor is %s.") % asset.successor] if asset.successor else []
    notify(
        _audience(asset),
        Event.DEPRECATED,
        asset,
        asset.get_absolute_url(),
        " ".join([*lines, asset.end_notice]).strip(),
    )
