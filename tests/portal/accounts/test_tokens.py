from django.test import Client
from django.utils import timezone

from workspaces.models import Token


def call(token, path="me/", **body):
    client = Client(headers={"Authorization": f"Bearer {token}"})
    return client.post(f"/api/v1/{path}", body, "application/json") if body else client.get(f"/api/v1/{path}")


def test_a_token_from_the_page_is_shown_once_expires_and_is_revoked(people):
    secret = people.owner.browser.post("/tokens/", {"name": "script", "expires_at": "2099/1/1"}).context["secret"]
    assert secret not in people.owner.page("/tokens/")
    child = call(secret, "tokens/", name="child").json()
    assert child["expires_at"].startswith("2099-01-01T23:59")
    assert people.owner.submit(f"/tokens/{child['id']}/revoke/") == {}
    assert [call(each).status_code for each in (secret, child["token"])] == [200, 401]
    Token.objects.filter(name="script").update(expires_at=timezone.now())
    assert call(secret).json() == {"detail": "This token has expired."}
    assert "expires_at" in people.owner.post("tokens/", 400, name="x", expires_at="2020-01-01")


def test_deactivating_ends_sessions_and_tokens_for_good_and_names_the_secrets_seen(world):
    topic, browser, path = world.topic(), world.developer.browser, f"users/{world.developer.user.pk}/"
    world.developer.get("workspaces/orders/connection/")
    world.admin.post("push-hosts/", host="127.0.0.1")
    push = world.owner.post(
        "pushes/", workspace="orders", name="hook", source=topic, routes=[{"url": "http://127.0.0.1:1"}]
    )
    old = world.developer.get(f"pushes/{push['id']}/secret/")
    asked = (
        world.admin.browser.post(f"/admin/workspaces/user/{world.developer.user.pk}/edit/").context["form"].to_confirm
    )
    assert ["password of orders on local" in asked[1], "push hook" in asked[2]] == [True, True]
    for active in (False, True):
        world.admin.patch(path, {"is_active": active})
    world.developer.get("me/", 401)
    assert browser.get("/").status_code == 302
    assert world.admin.get(f"{path}impact/")["impact"] == asked[1:]
    world.owner.post(f"credentials/{world.owner.ids('credentials/')[0]}/rotate/", retire_now=True)
    world.owner.post(f"pushes/{push['id']}/new-secret/")
    assert (world.admin.get(f"{path}impact/")["impact"], world.owner.get(f"pushes/{push['id']}/secret/") == old) == (
        [],
        False,
    )
