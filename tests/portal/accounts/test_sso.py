from operator import attrgetter
from urllib.parse import parse_qs, urlsplit

import pytest
import requests
from authlib.integrations.flask_oauth2.requests import FlaskOAuth2Request
from django.core.exceptions import ImproperlyConfigured
from django.test import Client
from oidc_provider_mock import run_server_in_thread

from portal.accounts.mapping import parse_map
from tests.portal.routes_accounts import WITH_A_PROVIDER
from tests.support.servers import Server
from workspaces.models import OrganizationMember, User, WorkspaceMember

GROUPS = """{"ops": "platform-admin", "shop": ["Workspace:orders:developer", "workspace:gone:owner"],
"leads": ["workspace:orders:owner", "organization:retail:admin"], "shelf": "source:commerce"}"""


@pytest.fixture(scope="module")
def provider():
    """It still reads a request's fields where Authlib had them before 1.10. The portal's side uses none of them."""
    with run_server_in_thread(require_nonce=True) as server, pytest.MonkeyPatch.context() as patch:
        for name in ("redirect_uri", "data"):
            patch.setattr(FlaskOAuth2Request, name, property(attrgetter(f"payload.{name}")), raising=False)
        yield f"http://localhost:{server.server_port}"


@pytest.fixture
def sign_in(people, provider, settings):
    settings.OIDC_ISSUER, settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET = provider, "portal", "secret"
    settings.OIDC_GROUPS = parse_map(GROUPS)

    def through_the_provider(subject, *, next="/requests/", returning=None, **claims):
        """Gives the browser, and where it ends up."""
        requests.put(f"{provider}/users/{subject}", json=claims).raise_for_status()
        browser = Client()
        away = browser.get("/login/sso/", {"next": next}).url
        assert parse_qs(urlsplit(away).query)["code_challenge_method"] == ["S256"]
        answer = requests.post(away, {"sub": subject}, allow_redirects=False)
        assert answer.is_redirect, answer.text[-900:]
        back = urlsplit(answer.headers["Location"])
        return browser, (returning or browser).get(f"{back.path}?{back.query}").url

    return through_the_provider


def roles(name):
    members = (
        member
        for model in (OrganizationMember, WorkspaceMember)
        for member in model.objects.filter(user__username=name)
    )
    return {member.scope.slug: member.role for member in members}


def test_a_first_sign_in_works_gives_no_rights_and_takes_over_no_account(sign_in):
    browser, place = sign_in("s1", preferred_username="Admin", name="Mallory", email="m@example.com")
    user = browser.get(place).context["user"]
    assert (place, user.username, user.name, user.is_staff, user.rights.held) == (
        "/requests/",
        "admin-2",
        "Mallory",
        False,
        {},
    )
    assert sign_in("s1", preferred_username="renamed", next="//elsewhere.example.com/")[1] == "/"
    assert User.objects.filter(identity__isnull=False).count() == 1
    assert "single sign-on" in Client().get("/login/").text


def test_only_a_verified_address_leads_to_an_account_that_exists(sign_in):
    User.objects.filter(username="viewer").update(email="v@example.com")
    names = [
        sign_in(f"s{verified}", email="V@example.com", email_verified=verified)[0].get("/").context["user"].username
        for verified in (False, True)
    ]
    assert names == ["v", "viewer"]


def test_groups_give_roles_and_take_back_only_those(sign_in, people):
    def roles_with(*groups):
        sign_in("s2", preferred_username="ada", groups=groups)
        return roles("ada")

    assert roles_with("shop", "unknown") == {"retail": "member", "orders": "developer"}
    assert roles_with("shop", "leads", "ops", "shelf") == {"retail": "admin", "orders": "owner"}
    assert User.objects.get(username="ada").rights.platform_admin
    assert roles_with() == {}
    assert not User.objects.get(username="ada").is_staff
    people.retail_admin.post("workspaces/orders/members/", user="ada", role="viewer")
    assert roles_with("leads") == {"retail": "admin", "orders": "owner"}
    assert roles_with() == {"retail": "member", "orders": "viewer"}


def test_a_deactivated_user_and_another_browser_are_refused(sign_in, people):
    stranger = Client()
    assert sign_in("s3", returning=stranger)[1] == "/login/"
    assert "did not succeed" in stranger.get("/login/").text
    sign_in("s3")
    people.admin.patch(f"users/{User.objects.get(username='s3').pk}/", {"is_active": False})
    assert "deactivated" in sign_in("s3")[0].get("/", follow=True).text


def test_without_a_provider_there_is_no_such_page_and_a_silent_one_is_named(db, settings):
    assert [Client().get(path).status_code for path in WITH_A_PROVIDER] == [404, 404]
    settings.OIDC_ISSUER = Server().url
    assert "not answering" in Client().get("/login/sso/", follow=True).text


@pytest.mark.parametrize("text", ["a=b", '{"a": "king"}', '{"a": "workspace:orders:admin"}', '{"a": "organization"}'])
def test_a_broken_map_is_refused(text):
    with pytest.raises(ImproperlyConfigured, match="TOPICMARKET_OIDC_GROUPS"):
        parse_map(text)
