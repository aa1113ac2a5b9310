"""The demo's people, topics and assets, made through the same services as real ones."""

from typing import Any

from approvals.services import approve
from market.models import Asset, AssetSource
from market.services import assets, sources, subscriptions
from portal.local.bootstrap import new_password
from topics.models import Topic
from topics.services import grants
from topics.services.creating import create_topic
from workspaces.models import User, Workspace
from workspaces.services import accounts, organizations, workspaces

CAST = {
    "admin": ("Platform admin", "operates the platform"),
    "retail-admin": ("Rita Alvarez", "decides what Retail publishes"),
    "retail-dev": ("Ravi Desai", "owns the workspaces orders and shipping"),
    "finance-dev": ("Fiona Deng", "owns the workspace billing"),
    "curator": ("Chloe Urban", "manages the asset source commerce"),
    "outsider": ("Otto Sider", "is a member of nothing"),
}
_WORKSPACES = {
    "orders": ("retail", "retail-dev", "Orders", "Checkout, carts and returns for the web shop and the stores."),
    "shipping": ("retail", "retail-dev", "Shipping", "Warehouses, carriers and parcel tracking."),
    "billing": ("finance", "finance-dev", "Billing", "Invoices, payments and credit notes."),
}
CHECKOUTS, CARTS, RETURNS = "orders.checkouts.v1", "orders.cart-activity.v1", "orders.returns.v1"
PARCELS, RATES, INVOICES = ("shipping.parcel-scans.v1", "shipping.carrier-rates.v1", "billing.invoices-issued.v1")
_TOPICS: dict[str, dict[str, Any]] = {
    CHECKOUTS: {"partitions": 6, "description": "Each completed checkout, with its lines, totals and channel."},
    CARTS: {"partitions": 3, "retention_hours": 24, "description": "Items added to and taken out of carts."},
    RETURNS: {"retention_hours": 168, "description": "Returns as they are announced, received and refunded."},
    PARCELS: {"partitions": 3, "description": "Every scan of a parcel, from the warehouse to the door."},
    RATES: {"compacted": True, "description": "The current price of each carrier, zone and weight band."},
    INVOICES: {"retention_hours": 168, "description": "Invoices as they are issued, with amounts and due dates."},
}


def seed() -> dict[str, str]:
    """Gives the new people's passwords."""
    admin = User.objects.platform_admins().earliest("pk")
    passwords = {username: new_password() for username in CAST if username != "admin"}
    for username, password in passwords.items():
        email = f"{username}@example.com"
        accounts.create_user(actor=admin, username=username, password=password, name=CAST[username][0], email=email)
    cast = User.objects.in_bulk(passwords, field_name="username") | {"admin": admin}
    _seed_marketplace(cast, _seed_topics(cast, _seed_workspaces(admin)))
    return passwords


def _seed_workspaces(admin: User) -> dict[str, Workspace]:
    made = {
        slug: organizations.create_organization(actor=admin, slug=slug, name=slug.title())
        for slug in ("retail", "finance")
    }
    organizations.set_member(actor=admin, scope=made["retail"], user="retail-admin", role="admin")
    return {
        slug: workspaces.create_workspace(
            actor=admin, organization=made[organization], slug=slug, name=name, description=about, owners=[owner]
        )
        for slug, (organization, owner, name, about) in _WORKSPACES.items()
    }


def _seed_topics(cast: dict[str, User], spaces: dict[str, Workspace]) -> dict[str, Topic]:
    topics = {}
    for name, options in _TOPICS.items():
        slug = name.partition(".")[0]
        topics[name] = create_topic(
            actor=cast[_WORKSPACES[slug][1]], workspace=spaces[slug], name=name, **options
        ).topic
    grants.share(actor=cast["retail-dev"], topic=topics[CHECKOUTS], workspace=spaces["shipping"], permission="consume")
    return topics


def _seed_marketplace(cast: dict[str, User], topics: dict[str, Topic]) -> None:
    about = "Orders, deliveries and payments."
    source = sources.create_source(actor=cast["admin"], slug="commerce", name="Commerce", description=about)
    sources.set_member(actor=cast["admin"], scope=source, user="curator")
    published = {name: _publish(cast, topics[name], source) for name in (RETURNS, INVOICES, RATES, PARCELS, CHECKOUTS)}
    for name in (INVOICES, RATES, PARCELS, CHECKOUTS):
        assets.list_asset(actor=cast["curator"], asset=published[name], review_subscriptions=name != RATES)
    billing, shipping = topics[INVOICES].workspace, topics[PARCELS].workspace
    running = subscriptions.subscribe(
        actor=cast["finance-dev"],
        asset=published[CHECKOUTS],
        workspace=billing,
        permission="consume",
        reason="To issue an invoice for each checkout.",
    )
    assert running.request_id
    approve(actor=cast["curator"], request_id=running.request_id)
    subscriptions.subscribe(
        actor=cast["retail-dev"],
        asset=published[INVOICES],
        workspace=shipping,
        permission="consume",
        reason="To print the invoice number on customs papers.",
    )


def _publish(cast: dict[str, User], topic: Topic, source: AssetSource) -> Asset:
    organization, owner, *_ = _WORKSPACES[topic.workspace.slug]
    asset = assets.publish(actor=cast[owner], topic=topic, source=source, permission="consume")
    approve(actor=cast["retail-admin" if organization == "retail" else "admin"], request_id=asset.request_id)
    return asset
