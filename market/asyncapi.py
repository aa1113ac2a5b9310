"""An asset as an AsyncAPI 3 document."""

import json
import re
from contextlib import suppress
from typing import Any

import msgspec

from market.models import Asset
from market.presenting import profile_of
from topics.models import Cluster, Endpoint
from topics.query.models import Schema
from workspaces.models import User

_PAYLOAD = "#/components/messages/record/payload/schema"
_SCHEMES = {"SCRAM-SHA-512": "scramSha512", "SCRAM-SHA-256": "scramSha256", "PLAIN": "plain", "": "X509"}


def asyncapi_of(asset: Asset, user: User) -> dict[str, Any]:
    """Its operations are a subscriber's. Servers are named only to those who may see the cluster."""
    topic, profile = asset.topic, profile_of(asset, user)
    info: dict[str, Any] = {"title": topic.name, "version": "1", "description": asset.description}
    info["tags"] = [{"name": tag} for tag in asset.tags]
    for owner in profile.owners[:1]:
        info["contact"] = {"name": owner.name or owner.username} | ({"email": owner.email} if owner.email else {})
    binding = {"bindingVersion": "0.5.0", "partitions": topic.partitions, "replicas": topic.replicas}
    messages = {"record": {"$ref": "#/components/messages/record"}}
    actions = {"receive": asset.offers.consumes, "send": asset.offers.produces}
    endpoints = Endpoint.objects.filter(cluster__in=Cluster.objects.for_user(user).filter(pk=topic.cluster_id))
    return {
        "asyncapi": "3.0.0",
        "info": info,
        "servers": {each.slug: _server(each) for each in endpoints},
        "channels": {"topic": {"address": topic.name, "messages": messages, "bindings": {"kafka": binding}}},
        "operations": {
            action: {"action": action, "channel": {"$ref": "#/channels/topic"}}
            for action, offered in actions.items()
            if offered
        },
        "components": {"messages": {"record": _message(profile.schema)}},
    }


def _server(endpoint: Endpoint) -> dict[str, Any]:
    return {
        "host": endpoint.bootstrap_servers.partition(",")[0],
        "protocol": "kafka-secure" if endpoint.tls else "kafka",
        "description": f"{endpoint.security_protocol}: {endpoint.bootstrap_servers}",
        "security": [{"type": _SCHEMES[endpoint.sasl_mechanism]}],
    }


def _message(schema: Schema) -> dict[str, Any]:
    message: dict[str, Any] = {"name": "record"}
    if schema.is_avro:
        message["payload"] = {
            "schemaFormat": "application/vnd.apache.avro;version=1.9.0",
            "schema": json.loads(schema.text),
        }
    elif schema.text:
        parsed = json.loads(schema.text)
        draft = re.search(r"draft-0\d|20\d\d-\d\d", str(parsed.get("$schema")) if isinstance(parsed, dict) else "")
        form = f"application/schema+json;version={draft[0] if draft else 'draft-07'}"
        message |= {"contentType": "application/json", "payload": {"schemaFormat": form, "schema": _rooted(parsed)}}
    if schema.example:
        message["examples"] = [{"payload": schema.example}]
        with suppress(ValueError, RecursionError):
            message["examples"] = [{"payload": msgspec.json.decode(schema.example)}]
    return message


def _rooted(node: Any) -> Any:
    """A reference inside the schema now starts from the document."""
    if isinstance(node, list):
        return list(map(_rooted, node))
    if not isinstance(node, dict):
        return node
    return {
        key: _PAYLOAD + value[1:] if key == "$ref" and str(value).startswith("#") else _rooted(value)
        for key, value in node.items()
        if not (key == "$id" and isinstance(value, str))
    }
