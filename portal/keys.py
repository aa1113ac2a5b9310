"""Checking the encryption key against the database, and sealing every secret anew."""

import logging

from django.apps import apps
from django.db import DatabaseError, connection

from topics.models import Cluster
from topics.models.sealing import seal, unseal
from workspaces.writes import exclusive

logger = logging.getLogger(__name__)


def sealed_sample() -> str:
    """Every secret belongs to some cluster, so with no cluster there is none."""
    return Cluster.objects.values_list("sealed_password", flat=True).first() or ""


def require_right_key() -> None:
    """Before a process does anything. A database that is away stops none, since each waits for it."""
    try:
        if sample := sealed_sample():
            unseal(sample)
    except DatabaseError as error:
        logger.warning("The database can't be read. If it is new, run `topicmarket prepare`. %s", error)
    finally:
        connection.close()


def reseal() -> int:
    """With the first key, all or nothing. Gives how many there were."""
    count = 0
    with exclusive():
        for model in apps.get_models():
            for name in (field.name for field in model._meta.fields if field.name.startswith("sealed_")):
                for pk, sealed in list(model._base_manager.exclude(**{name: ""}).values_list("pk", name)):
                    count += model._base_manager.filter(pk=pk).update(**{name: seal(unseal(sealed))})
    return count
