"""The demo's people, topics and assets, made through the same services as real ones."""

import json
from datetime import timedelta
from typing import Any

from django.utils import timezone

from approvals.deciders import deciders_of
from approvals.models import Notification, Request
from approvals.services import approve
from market.models import Asset, AssetSource
from market.services import assets, sources, subscriptions
from market.services.deprecation import deprecate
from portal.local.bootstrap import new_password
from portal.local.company import COMPANY, TOPICS, event_of, schema_of
from topics.models import Topic
from topics.query.schemas import set_schema
from topics.relays.allowing import add_host
from topics.relays.models import Relay
from topics.relays.services import create_relay, start_relay
from topics.services import grants
from topics.services.creating import create_topic
from workspaces.base.uploads import Upload
from workspaces.models import User, Workspace
from workspaces.services import accounts, organizations, workspaces

CHECKOUTS = "orders.checkouts.v1"
CAST = {
    "admin": ("Platform admin", "operates the platform"),
    "retail-admin": ("Rita Alvarez", "decides what Retail publishes"),
    "retail-dev": ("Ravi Desai", "owns the workspaces orders and shipping"),
    "finance-dev": ("Fiona Deng", "owns the workspace billing"),
    "curator": ("Chloe Urban", "manages the asset source commerce"),
    "outsider": ("Otto Sider", "is a member of nothing"),
}


def seed() -> dict[str, str]:
    """Gives the cast's passwords."""
    admin = User.objects.platform_admins().earliest("pk")
    passwords = {username: new_password() for username in CAST if username != "admin"}
    for username, name in ({each: CAST[each][0] for each in passwords} | COMPANY["colleagues"]).items():
        details = {"name": name, "email": f"{username}@example.com", "password": passwords.get(username, "")}
        accounts.create_user(actor=admin, username=username, **details)
    _seed_teams(admin)
    topics = {name: _create(name) for name in TOPICS}
    grants.share(actor=_user("retail-dev"), topic=topics[CHECKOUTS], workspace=_space("shipping"), permission="consume")
    offered = [name for name in reversed(TOPICS) if "source" in TOPICS[name]]  # so that the first is the newest
    published = {
        name: _publish(topics[name]) for name in sorted(offered, key=lambda name: "successor" not in TOPICS[name])
    }
    for name, asset in published.items():
        _put_to_use(asset, TOPICS[name], published)
    _seed_relays(admin, topics[CHECKOUTS])
    _age_requests()
    return passwords


def _seed_relays(admin: User, checkouts: Topic) -> None:
    add_host(actor=admin, host="127.0.0.1")
    ours = {"actor": _user("retail-dev"), "workspace": _space("orders")}
    about = "The checkouts that were made in the app, forwarded by a relay."
    in_app = create_topic(name="orders.app-checkouts.v1", description=about, **ours).topic  # type: ignore[arg-type]
    routes = [{"destination": in_app, "conditions": [{"field": "channel", "op": "=", "values": "app"}]}]
    relay = create_relay(kind=Relay.Kind.FORWARD, name="app-checkouts", source=checkouts, routes=routes, **ours)  # type: ignore[arg-type]
    start_relay(actor=_user("retail-dev"), relay=relay)


def _user(username: str) -> User:
    return User.objects.get(username=username)


def _space(slug: str) -> Workspace:
    return Workspace.objects.get(slug=slug)


def _owner(slug: str) -> User:
    return _user(COMPANY["workspaces"][slug][1])


def _manager(asset: Asset) -> User:
    return _user(COMPANY["sources"][asset.source.slug]["manager"])


def _seed_teams(admin: User) -> None:
    made = {
        slug: organizations.create_organization(actor=admin, slug=slug, name=name)
        for slug, name in COMPANY["organizations"].items()
    }
    organizations.set_member(actor=admin, scope=made["retail"], user="retail-admin", role="admin")
    for slug, (organization, owner, name, about) in COMPANY["workspaces"].items():
        workspaces.create_workspace(
            actor=admin, organization=made[organization], slug=slug, name=name, description=about, owners=[owner]
        )
    for slug, shelf in COMPANY["sources"].items():
        source = sources.create_source(actor=admin, slug=slug, name=shelf["name"], description=shelf["description"])
        sources.set_member(actor=admin, scope=source, user=shelf["manager"])
        sources.set_term(actor=admin, source=source, max_term_days=shelf.get("term"))


def _create(name: str) -> Topic:
    slug, plan = name.partition(".")[0], TOPICS[name]
    files = [Upload(plan["attachment"][0], plan["attachment"][1].encode())] if "attachment" in plan else []
    details = {"description": plan["description"].strip(), "attachments": files, **plan["options"]}
    topic = create_topic(actor=_owner(slug), workspace=_space(slug), name=name, **details).topic
    schema, example = (
        json.dumps(each, indent=2, ensure_ascii=False) for each in (schema_of(name), event_of(name, 1042))
    )
    set_schema(actor=_owner(slug), topic=topic, schema=schema, example=example)
    return topic


def _publish(topic: Topic) -> Asset:
    plan = TOPICS[topic.name]
    source = AssetSource.objects.get(slug=plan["source"])
    asset = assets.publish(actor=_owner(topic.workspace.slug), topic=topic, source=source, permission="consume")
    (decider,) = deciders_of([asset.request])[asset.request_id].values()
    approve(actor=_user(decider), request_id=asset.request_id)
    if plan.get("listed", True):
        assets.list_asset(actor=_manager(asset), asset=asset, review_subscriptions=plan.get("review", True))
    return asset


def _put_to_use(asset: Asset, plan: dict[str, Any], published: dict[str, Asset]) -> None:
    waiting = plan.get("waiting", {})
    for slug, reason in (plan.get("subscribers", {}) | waiting).items():
        wanted = {"workspace": _space(slug), "permission": "consume", "reason": reason}
        request_id = subscriptions.subscribe(actor=_owner(slug), asset=asset, **wanted).request_id
        if request_id and slug not in waiting:
            approve(actor=_manager(asset), request_id=request_id)
    if "successor" in plan:
        ends_at = timezone.now() + timedelta(days=90)
        deprecate(actor=_manager(asset), asset=asset, ends_at=ends_at, successor=published[plan["successor"]])


def _age_requests() -> None:
    """As if people had taken hours over them, and had read the news."""
    for request in Request.objects.all():
        request.created_at -= timedelta(minutes=20 + request.pk * 47 % 300)
        request.save(update_fields=["created_at"])
    Notification.objects.filter(request=None).update(read_at=timezone.now())
    Notification.objects.update(to_mail=False)
