"""Short-lived tokens with which a broker's OAuth plug-in turns SASL/PLAIN into a check of the portal's secrets.

The broker has them checked here too. With published keys, one that starts before the portal would refuse every
login until it next fetches them.
"""

import hmac
import time
from typing import Any

from django.core import signing

from topics.models import Credential, Endpoint, Mechanism
from topics.models.sealing import unseal

LIFETIME_SECONDS = 60


def _live(kafka_id: str, username: str) -> Any:
    """The name must match to the letter, because the broker takes it as typed for the principal."""
    offers_plain = Endpoint.objects.filter(cluster__kafka_id=kafka_id, sasl_mechanism=Mechanism.PLAIN).values("cluster")
    return Credential.objects.logins().filter(cluster__in=offers_plain, username=username)


def token_for(kafka_id: str, username: str, password: str) -> str | None:
    sealed = _live(kafka_id, username).values_list("sealed_password", flat=True).first()
    if sealed is None or not hmac.compare_digest(unseal(sealed).encode(), password.encode()):
        return None
    claims = {"iss": _issuer(kafka_id), "sub": username, "exp": int(time.time()) + LIFETIME_SECONDS}
    return signing.dumps(claims, salt=_issuer(kafka_id))


def introspect(kafka_id: str, token: str) -> dict[str, Any]:
    """As RFC 7662 words it."""
    try:
        claims = signing.loads(token, salt=_issuer(kafka_id), max_age=LIFETIME_SECONDS)
    except signing.BadSignature:
        return {"active": False}
    return claims | {"active": True} if _live(kafka_id, claims["sub"]).exists() else {"active": False}


def _issuer(kafka_id: str) -> str:
    return f"urn:topicmarket:{kafka_id}"
