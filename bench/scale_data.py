"""Fills an empty database for `bench.scale`. Each workspace has the same share, whatever their number."""

import json
import random
import time
import uuid

from django.db import connection
from django.utils import timezone
from psycopg.types.json import Jsonb

from approvals.models import Notification, Request
from bench.common import PASSWORD
from market import search
from market.models import ASSET_RELATED, Asset, AssetSource, Subscription
from topics.models import Cluster, Credential, Grant, Proposal, Topic
from topics.models.sealing import seal
from topics.progress.models import Group, Log, Poll, Progress
from topics.query.models import Schema
from workspaces.bulk import upsert
from workspaces.models import AuditEntry, Organization, User, Workspace
from workspaces.services import roles
from workspaces.services.accounts import create_user
from workspaces.writes import exclusive

WORDS = [
    "order",
    "payment",
    "invoice",
    "parcel",
    "stock",
    "price",
    "member",
    "session",
    "refund",
    "coupon",
    "store",
    "carrier",
    "review",
    "basket",
    "ledger",
    "supplier",
    "forecast",
    "device",
    "consent",
    "campaign",
    "订单",
    "支付",
    "库存",
    "物流",
    "会员",
]
_dice = random.Random(1)


def plain(value):
    """Without psycopg's wrappers."""
    if isinstance(value, Jsonb):
        return value.dumps(value.obj)
    return int(value) if isinstance(value, int) else value


def insert(model, rows, **shared):
    """Many times quicker than `bulk_create`. Each row names the same columns, and holds plain values."""
    rows, template = list(rows), model(**shared)
    others = [field for field in model._meta.concrete_fields if field.attname not in rows[0] and not field.primary_key]
    fixed = [field.get_db_prep_save(getattr(template, field.attname), connection) for field in others]
    fixed = list(map(plain, fixed))
    upsert(model, (), [*rows[0], *(field.attname for field in others)], [[*row.values(), *fixed] for row in rows])


def people(count):
    """Five workspaces an organization, and fifty a source. `owner` has the first workspace."""
    create_user(actor=None, username="admin", password=PASSWORD, is_superuser=True)
    named = {name: create_user(actor=None, username=name, password=PASSWORD) for name in ("owner", "boss", "curator")}
    homes = [Organization.objects.create(slug=f"org{n}", name=f"Org {n}") for n in range(count // 5)]
    sources = [AssetSource.objects.create(slug=f"shelf{n}", name=f"Shelf {n}") for n in range(-(-count // 50))]
    owners = []
    for number in range(count):
        workspace = Workspace.objects.create(slug=f"w{number}", name=f"Team {number}", organization=homes[number // 5])
        owners.append(User.objects.create(username=f"user{number}") if number else named["owner"])
        roles.give(None, workspace.organization, owners[-1], "member")
        roles.give(None, workspace, owners[-1], "owner")
    for scopes, name, role in ((homes, "boss", "admin"), (sources, "curator", "manager")):
        for number, scope in enumerate(scopes):
            roles.give(None, scope, User.objects.create(username=f"{name}{number}") if number else named[name], role)
    return [each.pk for each in owners], len(sources)


def fill(count):
    with exclusive():
        owners, sources = people(count)
        address = {
            "bootstrap_servers": "kafka.invalid:9092",
            "security_protocol": "SASL_SSL",
            "sasl_mechanism": "PLAIN",
        }
        cluster = Cluster.objects.create(slug="main", name="Main", sealed_password=seal("unused"), **address)
        cluster.endpoints.create(slug="default", **address)
        Company(count, owners, sources, cluster).fill()
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("VACUUM ANALYZE")  # as autovacuum would have by now


class Company:
    """Workspace, topic and asset IDs count from 1, and go round the workspaces."""

    def __init__(self, count, owners, sources, cluster):
        self.count, self.owners, self.sources = count, owners, sources
        self.live = {"cluster": cluster, "sync": "live"}
        self.names = [
            f"w{n % count}.{_dice.choice(WORDS[:20])}-{_dice.choice(WORDS[:20])}.v{n}" for n in range(10 * count)
        ]
        self.requests, self.grants = [], []

    def fill(self):
        for step in (self.topics, self.assets, self.subscriptions, self.shares, self.history, self.progress):
            step()
        insert(Grant, self.grants, permission="consume", **self.live)
        for asset in Asset.objects.select_related(*ASSET_RELATED):
            search.index(asset)
            search.count_subscribers(asset.pk)

    def space(self, number):
        return number % self.count + 1

    def request(self, kind, workspace, state="approved"):
        number = len(self.requests) + 1
        asker = {"workspace_id": workspace, "requester_id": self.owners[workspace - 1]}
        self.requests.append({"id": number, "kind": kind, "key": str(number), "state": state, **asker})
        return number

    def grant(self, kind, topic, workspace):
        self.grants.append({"id": len(self.grants) + 1, "kind": kind, "topic_id": topic, "workspace_id": workspace})
        return len(self.grants)

    def topics(self):
        rows = (
            {"id": n + 1, "name": name, "name_key": name, "workspace_id": self.space(n), "description": sentence()}
            for n, name in enumerate(self.names)
        )
        insert(Topic, rows, state="active", partitions=6, replicas=1, kafka_id=uuid.UUID(int=1), **self.live)
        spaces = ({"workspace_id": n + 1, "username": f"w{n}"} for n in range(self.count))
        insert(Credential, spaces, state="ready", was_live=True, **self.live)
        for number in range(len(self.names)):
            self.grant("own", number + 1, self.space(number))

    def assets(self):
        rows = [
            {"id": n + 1, "topic_id": n + 1, "source_id": n % self.sources + 1, "description": sentence()}
            | {"request_id": self.request("publish", self.space(n)), "tags": json.dumps(_dice.sample(WORDS, 3))}
            for n in range(5 * self.count)
        ]
        insert(Asset, rows, state="listed", permission="consume", approved_at=timezone.now(), listed_at=timezone.now())
        flat = [[f"{word}_id", "string", True, ""] for word in WORDS[:20]]
        insert(Schema, ({"topic_id": row["id"], "flat": json.dumps(_dice.sample(flat, 12))} for row in rows))

    def subscriptions(self):
        """For each workspace: 30 that run, 53 that were rejected, and 2 that wait."""
        rows = []
        for number, state in enumerate(
            s for s in ["rejected"] * 53 + ["active"] * 30 + ["pending"] * 2 for _ in range(self.count)
        ):
            workspace, asset = self.space(number), _dice.randrange(5 * self.count) + 1
            rows.append(
                {"id": number + 1, "asset_id": asset, "workspace_id": workspace, "state": state}
                | {"request_id": self.request("subscribe", workspace, state.replace("active", "approved"))}
                | {"grant_id": self.grant("subscription", asset, workspace) if state == "active" else None}
            )
        insert(Subscription, rows, permission="consume", reason="For reports")

    def shares(self):
        rows = []
        for number in range(len(self.names)):
            neighbour = number % self.count // 5 * 5 + (number + 1) % 5 + 1
            self.grant("share", number + 1, neighbour)
            rows.append(
                {"topic_id": number + 1, "party_id": neighbour, "request_id": self.request("access", neighbour)}
            )
        insert(Proposal, rows, terms={"permission": "consume", "ips": [], "groups": [], "expires_at": None})

    def history(self):
        insert(Request, self.requests, subject="A request", decided_at=timezone.now())
        entries = (
            {"object_id": each["id"], "actor_id": each["requester_id"], "workspace_id": (pk := each["workspace_id"])}
            | {
                "workspace": f"w{pk - 1}",
                "organization_id": (pk - 1) // 5 + 1,
                "source_id": each["id"] % self.sources + 1,
            }
            for each in self.requests
        )
        insert(
            AuditEntry, entries, actor="owner", action="request.opened", object_type="request", object_name="A request"
        )
        news = ({"user_id": each["requester_id"]} for each in self.requests)
        insert(Notification, news, event="approved", subject="A request", url="/")

    def progress(self):
        """A group on each topic."""
        cluster = self.live["cluster"]
        Poll.objects.create(cluster=cluster, at=time.time())
        numbered = list(enumerate(self.names, 1))
        logs = ({"id": pk, "topic_id": pk, "name": name} for pk, name in numbered)
        insert(Log, logs, cluster=cluster, kafka_id=uuid.UUID(int=1))
        groups = ({"id": pk, "name": name, "workspace_id": self.space(pk - 1)} for pk, name in numbered)
        insert(Group, groups, cluster=cluster, state="Stable", coordinator=1)
        verdict = {"status": "caught_up", "lag": 0, "active": True, "estimated": False, "incomplete": False}
        insert(Progress, ({"group_id": pk, "log_id": pk} for pk, _ in numbered), packed="[]", **verdict)


def sentence():
    return " ".join(_dice.choices(WORDS, k=6) + [f"{_dice.getrandbits(24):x}" for _ in range(14)])
