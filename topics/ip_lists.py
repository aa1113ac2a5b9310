"""IP lists: from what people type, to what is stored, to the hosts of ACLs."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from ipaddress import IPv4Network, IPv6Address, IPv6Network, ip_interface, ip_network

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from topics.kafka.authorizer import spelled
from workspaces.text import split_list

MAX_ENTRIES = 500
MAX_EXPANDED = 256
Network = IPv4Network | IPv6Network


def parse(typed: Iterable[str], *, cidr: bool) -> list[str]:
    """Addresses and ranges in their standard spelling. `cidr` says whether the cluster matches ranges."""
    items = split_list(" ".join(typed))
    if len(items) > MAX_ENTRIES:
        raise ValidationError(_("An IP list has at most %d entries.") % MAX_ENTRIES)
    networks = list(dict.fromkeys(map(_network, items)))
    expanded = sum(network.num_addresses for network in networks if network.num_addresses > 1)
    if not cidr and expanded > MAX_EXPANDED:
        message = _(
            "This cluster's Kafka can't match ranges, so each address becomes an ACL of its own. "
            "These ranges hold %(count)d addresses, and the limit is %(limit)d."
        )
        raise ValidationError(message % {"count": expanded, "limit": MAX_EXPANDED})
    return [str(each.network_address if each.num_addresses == 1 else each) for each in networks]


def _network(item: str) -> Network:
    text = item
    if wildcard := re.fullmatch(r"((?:[0-9]+\.){1,3})\*(?:\.\*){0,2}", item):
        fixed = wildcard[1].count(".")
        if item.count(".") <= 3:
            text = f"{wildcard[1]}{'.'.join('0' * (4 - fixed))}/{8 * fixed}"
    elif set(item) <= set("*."):
        text = "0.0.0.0/0"
    try:
        interface = ip_interface(text if "%" not in text else "")
    except ValueError:
        message = _("“%s” is not an address (10.1.2.3), a range (10.1.2.0/24) or a trailing wildcard (10.1.2.*).")
        raise ValidationError(message % item) from None
    network, address = interface.network, interface.ip
    if network.prefixlen == 0:
        raise ValidationError(_("“%s” covers every address. Leave the list empty for that.") % item)
    if address != network.network_address:
        message = _("“%(item)s” could mean the address %(address)s or the range %(range)s. Give one of those.")
        raise ValidationError(message % {"item": item, "address": address, "range": network})
    if network.is_unspecified or network.is_multicast:
        raise ValidationError(_("No client connects from “%s”.") % item)
    if isinstance(address, IPv6Address) and address.ipv4_mapped:  # a broker sees these as IPv4
        return ip_network((address.ipv4_mapped, network.prefixlen - 96))
    return network


@lru_cache(maxsize=4096)
def hosts(ips: tuple[str, ...], *, cidr: bool) -> tuple[str, ...]:
    found: list[str] = []
    for entry in ips:
        if "/" not in entry:
            found.append(spelled(entry))
        else:
            found += [entry] if cidr else [spelled(str(address)) for address in ip_network(entry)]
    return tuple(found) or ("*",)


def covers(wide: Sequence[str], narrow: Sequence[str]) -> bool:
    """Whether each entry of `narrow` lies within one of `wide`. An empty list means everywhere."""
    if not wide or not narrow:
        return not wide
    outer = [ip_network(entry) for entry in wide]
    return all(
        any(inner.network_address in each and inner.broadcast_address in each for each in outer)
        for inner in map(ip_network, narrow)
    )
