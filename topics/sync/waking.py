"""Telling the apply worker that a cluster has work."""

from workspaces.background import send_on_commit


def apply_on_commit(cluster_id: int) -> None:
    send_on_commit("topics.apply", cluster_id)
