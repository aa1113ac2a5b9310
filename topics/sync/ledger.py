"""Every ACL that the portal has ever written for a principal, and how it was last seen.

The ledger is what tells the portal's ACLs from a stranger's. An entry is saved as in doubt before its write
is sent, so a crash can't orphan an ACL. Entries are never dropped, so a revoked right that comes back, by a
late write or by hand, is removed again.
"""

from collections.abc import Iterable, Set
from typing import Any

from topics.kafka.values import Acl, AclView
from topics.models import Credential
from workspaces import saving

PRESENT, GONE, IN_DOUBT = "present", "gone", "in doubt"
Ledger = dict[Acl, str]


def load(credentials: Iterable[Credential]) -> Ledger:
    ledger: Ledger = {}
    for credential in credentials:
        principal = credential.principal
        ledger.update((Acl(principal, *entry[1:]), entry[0]) for entry in credential.ledger)
    return ledger


def save(credentials: Iterable[Credential], ledger: Ledger) -> None:
    entries: dict[str, list[list[Any]]] = {}
    for acl, status in ledger.items():
        entries.setdefault(acl.principal, []).append([status, *acl[1:]])
    for credential in credentials:
        if credential.ledger != (own := entries.get(credential.principal, [])):
            credential.ledger = own
            saving.save(credential, ["ledger"])


def believed(ledger: Ledger) -> AclView:
    """What Kafka should hold, going by the ledger alone."""
    return AclView(
        everywhere=frozenset(acl for acl, status in ledger.items() if status == PRESENT),
        anywhere=frozenset(acl for acl, status in ledger.items() if status != GONE),
    )


def settled(ledger: Ledger, desired: Set[Acl], unsettled: Set[Acl]) -> Ledger:
    return {acl: IN_DOUBT if acl in unsettled else PRESENT if acl in desired else GONE for acl in ledger}
