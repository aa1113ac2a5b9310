from django.utils.translation import gettext_lazy as _

from topics.models import Cluster
from topics.services import restoring
from workspaces.base.forms import ForPlatformAdmins


class ReviewForm(ForPlatformAdmins):
    title = _("Review after the restore")
    intro = _("An ACL that would be added may be a right that was revoked after the backup. Have that revoked first.")
    submit = _("Preview")
    done = _("The portal writes to this cluster again.")

    @classmethod
    def applies(cls, target: Cluster) -> bool:
        return target.restored

    def foresee(self) -> list[str]:
        self.writes = restoring.review(actor=self.actor, cluster=self.target)
        return self.writes or [str(_("Nothing changes on Kafka."))]

    def perform(self) -> Cluster:
        return restoring.release(actor=self.actor, cluster=self.target, seen=self.writes)
