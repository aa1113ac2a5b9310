"""Where a push may connect to. Pure."""

import re
from collections.abc import Collection, Iterable
from ipaddress import ip_address, ip_network
from urllib.parse import urlsplit

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from topics import ip_lists
from workspaces.text import folded, tidy

_NAME = re.compile(r"(\*\.)?([a-z0-9_-]{1,63}\.)*[a-z][a-z0-9_-]{0,62}")


def parse_url(typed: str) -> str:
    """In the spelling that is sent, so that what is checked is what is connected to."""
    from yarl import URL  # most processes never need it

    try:
        url = URL(tidy(typed))
        host = url.raw_host if url.port else None
    except ValueError:
        host = None
    if not host or url.scheme not in ("http", "https") or len(str(url)) > 2000:
        raise ValidationError(_("Give a whole URL, like https://hooks.example.com/orders."))
    if url.user or url.password:
        raise ValidationError(_("Put a password into an Authorization header, where it is kept secret."))
    if not is_address(host) and (host.startswith("*") or not _NAME.fullmatch(host.removesuffix("."))):
        raise ValidationError(_("“%s” is neither a host's name nor an address.") % host)
    return str(url.with_fragment(None))


def host_of(url: str) -> str:
    return (urlsplit(url).hostname or "").removesuffix(".")


def parse_entry(typed: str) -> str:
    """A name, `*.` and a domain, an address or a range. Of a URL or of `host:port`, the host is taken."""
    text = folded(typed).removesuffix(".")
    if "://" in text or re.fullmatch(r"[^:*]+:\d+/?", text):
        text = host_of(parse_url(text if "://" in text else f"http://{text}"))
    if _NAME.fullmatch(text) and len(text) < 254:
        return text
    if ":" in text or re.fullmatch(r"[0-9./*]+", text):
        found = ip_lists.parse([text], cidr=True)
        if len(found) == 1:
            return found[0]
    raise ValidationError(_("Give one name (hooks.example.com, *.example.com), address or range (10.1.2.0/24)."))


def is_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True


def ranges(allowed: Iterable[str]) -> list[ip_lists.Network]:
    return [ip_network(entry) for entry in allowed if not _NAME.fullmatch(entry)]


def is_named(host: str, allowed: Iterable[str]) -> bool:
    names = (entry for entry in allowed if _NAME.fullmatch(entry))
    return any(host == name or (name.startswith("*.") and host.endswith(name[1:])) for name in names)


def may_connect(host: str, address: str, allowed: Collection[str]) -> bool:
    """`address` is what `host` resolved to. The machine's own addresses open only by a range that is all theirs."""
    found = ip_address(address.partition("%")[0])
    found = getattr(found, "ipv4_mapped", None) or found
    if found.is_unspecified or found.is_multicast:
        return False
    covering = [each for each in ranges(allowed) if found in each]
    if found.is_loopback or found.is_link_local:
        return any(each.is_loopback or each.is_link_local for each in covering)
    return bool(covering) or is_named(host, allowed)
