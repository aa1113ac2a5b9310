"""The two ways in which a lower app reaches the apps above it. Both are sent inside the transaction."""

from django.dispatch import Signal

impact = Signal()  # instance. Receivers return a line for each thing that ending it would hit.
ending = Signal()  # instance, actor, reason. Receivers end their own rows that depend on it.


def impact_of(instance: object) -> list[str]:
    return [line for _, lines in impact.send(type(instance), instance=instance) for line in lines or ()]
