"""The one cast of the tests, and short ways to bring it to a state."""

import json
from contextlib import closing, contextmanager
from datetime import timedelta

import factory
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone

from tests.support.clients import App, take
from topics.models import Cluster
from topics.progress.polling import poll
from topics.sync.apply import apply
from topics.sync.sweep import sweep
from workspaces.models import Organization, User, Workspace
from workspaces.services import roles
from workspaces.services.accounts import issue_token


def in_days(days):
    return (timezone.now() + timedelta(days=days)).isoformat()


class UserFactory(factory.django.DjangoModelFactory):
    class Meta:
        model = User

    username = factory.Sequence("user-{}".format)
    email = factory.LazyAttribute(lambda user: f"{user.username}@example.com")
    password = "!"


class Named(factory.django.DjangoModelFactory):
    name = factory.LazyAttribute(lambda row: row.slug.title())


class OrganizationFactory(Named):
    class Meta:
        model = Organization


class WorkspaceFactory(Named):
    class Meta:
        model = Workspace


class SourceFactory(Named):
    class Meta:
        model = "market.AssetSource"


class Api:
    """Calls that check their status. `status` is what is expected; by default, any success."""

    def send(self, method, path, body):
        raise NotImplementedError

    def call(self, method, path, body=None, status=None):
        found, answer = self.send(method, f"/api/v1/{path}", body)
        assert found == status if status else 200 <= found < 300, (found, answer)
        return answer

    def get(self, path, status=None):
        return self.call("GET", path, None, status)

    def all(self, path):
        return self.get(path)["results"]

    def ids(self, path):
        return [row["id"] for row in self.all(path)]

    def post(self, path, status=None, /, **body):
        return self.call("POST", path, body, status)

    def patch(self, path, body, status=None):
        return self.call("PATCH", path, body, status)

    def delete(self, path, status=None):
        return self.call("DELETE", path, None, status)


class Person(Api):
    def __init__(self, username, **fields):
        self.user = UserFactory(username=username, **fields)
        self.client = Client(headers={"Authorization": f"Bearer {issue_token(actor=None, user=self.user)}"})

    def send(self, method, path, body):
        response = self.client.generic(method, path, "" if body is None else json.dumps(body), "application/json")
        is_json = response.get("Content-Type") == "application/json"
        return response.status_code, response.json() if is_json else response.getvalue()

    def upload(self, path, name, data, status=201, **fields):
        response = self.client.post(f"/api/v1/{path}", {"file": SimpleUploadedFile(name, data), **fields})
        assert response.status_code == status, response.content
        return response.json()

    @property
    def browser(self):
        client = Client()
        client.force_login(self.user, "django.contrib.auth.backends.ModelBackend")
        return client

    def page(self, path):
        response = self.browser.get(path)
        assert response.status_code == 200, response.status_code
        return response.text

    def submit(self, path, **fields):
        """Gives the form's errors, which are none if it went through."""
        response = self.browser.post(path, fields)
        assert response.status_code in (302, 400), response.status_code
        return dict(response.context["form"].errors) if response.status_code == 400 else {}

    def notifications(self):
        return [row["event"] for row in self.all("notifications/")]

    def told(self, event):
        """The details of these notifications, newest first."""
        return [row["detail"] for row in self.all("notifications/") if row["event"] == event]

    def confirm(self, path, **fields):
        """Submits a form that shows a preview first, and confirms that. Gives the preview."""
        form = self.browser.post(path, fields).context["form"]
        assert form.to_confirm, form.errors
        assert not self.submit(path, confirmed=form.seal, **fields)
        return form.to_confirm


class World:
    """Retail has `orders` and `shipping`; Finance has `billing`; the source `commerce` has a curator."""

    def __init__(self):
        self.admin = Person("admin", is_superuser=True)
        self.auditor = Person("auditor", is_auditor=True)
        self.outsider = Person("outsider")
        self.retail, self.finance = OrganizationFactory(slug="retail"), OrganizationFactory(slug="finance")
        self.orders = WorkspaceFactory(slug="orders", organization=self.retail)
        self.shipping = WorkspaceFactory(slug="shipping", organization=self.retail)
        self.billing = WorkspaceFactory(slug="billing", organization=self.finance)
        self.commerce = SourceFactory(slug="commerce")
        self.retail_admin = self.person("retail-admin", self.retail, "admin")
        self.finance_admin = self.person("finance-admin", self.finance, "admin")
        self.owner = self.person("owner", self.orders, "owner")
        self.developer = self.person("developer", self.orders, "developer")
        self.viewer = self.person("viewer", self.orders, "viewer")
        self.neighbour = self.person("neighbour", self.shipping, "owner")
        self.subscriber = self.person("subscriber", self.billing, "owner")
        self.curator = self.person("curator", self.commerce, "manager")
        self.other_curator = self.person("other-curator", SourceFactory(slug="other"), "manager")
        self.owners = {"orders": self.owner, "shipping": self.neighbour, "billing": self.subscriber}

    @staticmethod
    def person(username, scope, role):
        person = Person(username)
        if isinstance(scope, Workspace):
            roles.give(None, scope.organization, person.user, "member")
        roles.give(None, scope, person.user, role)
        return person

    def register(self, broker, slug="local", **changes):
        return self.admin.post("clusters/", slug=slug, name=slug.title(), **broker.connection(**changes))

    def workspace(self, slug):
        self.retail_admin.post("workspaces/", slug=slug, name=slug, organization="retail", owners=["owner"])
        self.owners[slug] = self.owner

    @staticmethod
    def settle():
        """What the worker does."""
        for pk in Cluster.objects.values_list("pk", flat=True):
            apply(pk)

    def sweep(self):
        for pk in Cluster.objects.values_list("pk", flat=True):
            sweep(pk)
        self.settle()

    @staticmethod
    def poll():
        for pk in Cluster.objects.values_list("pk", flat=True):
            poll(pk)

    def topic(self, name="orders.events", workspace="orders", **fields):
        made = self.owners[workspace].post("topics/", workspace=workspace, name=name, **fields)
        self.settle()
        return made["id"]

    def share(self, topic, permission="both", workspace="shipping", **fields):
        made = self.owner.post("grants/", topic=topic, workspace=workspace, permission=permission, **fields)
        self.settle()
        return made["id"]

    def publish(self, topic=None, permission="both", **fields):
        return self.owner.post(
            f"topics/{topic or self.topic()}/publish/", source="commerce", permission=permission, **fields
        )

    def listed(self, topic=None, permission="both", **listing):
        asset = self.publish(topic, permission)
        self.retail_admin.post(f"requests/{asset['request']}/approve/")
        return self.curator.post(f"assets/{asset['id']}/list/", **listing)

    def subscribe(self, asset, permission="consume", status=None, **fields):
        body = {"asset": asset["id"], "workspace": "billing", "permission": permission, "reason": "Invoices"}
        return self.subscriber.post("subscriptions/", status, **body | fields)

    def subscribed(self, asset, permission="consume", **fields):
        subscription = self.subscribe(asset, permission, **fields)
        self.curator.post(f"requests/{subscription['request']}/approve/")
        self.settle()
        return self.subscriber.get(f"subscriptions/{subscription['id']}/")

    def connection(self, workspace, query=""):
        self.owners[workspace].get(f"workspaces/{workspace}/connection/?{query}")
        self.settle()
        return self.owners[workspace].get(f"workspaces/{workspace}/connection/?{query}")

    def app(self, workspace, query=""):
        return App(self.connection(workspace, query))

    def policy(self, **changes):
        self.admin.patch("clusters/local/", changes)

    def approve(self, request, by=None, **options):
        (by or self.admin).post(f"requests/{request}/approve/", **options)
        self.settle()

    @contextmanager
    def reading(self, workspace, topic="orders.events"):
        """A consumer of the group `<workspace>.reader` that is running, and that a poll has seen."""
        self.app("orders").write(topic)
        with closing(self.app(workspace).consumer(f"{workspace}.reader")) as consumer:
            consumer.subscribe([topic])
            take(consumer)
            consumer.commit(asynchronous=False)
            self.poll()
            yield consumer

    def audited(self, action):
        return self.auditor.all(f"audit/?action={action}")
