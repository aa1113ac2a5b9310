from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.test import Client

from workspaces.models import Token


def signs_in(username, password):
    return Client().post("/login/", {"username": username, "password": password}).status_code == 302


def test_a_new_user_signs_in_whatever_the_case_and_has_no_rights(people):
    people.admin.post("users/", 201, username="Ada", password="a long sentence")
    assert signs_in(" ADA ", "a long sentence")
    assert not signs_in("ada", "another sentence")
    assert "username" in people.admin.post("users/", 400, username="ada")


def test_a_weak_password_is_refused(people):
    assert "password" in people.admin.post("users/", 400, username="ada", password="password")


def test_changing_ones_password_takes_the_current_one_and_keeps_the_session(people):
    people.admin.post(f"users/{people.owner.user.pk}/password/", password="the first one")
    assert "current_password" in people.owner.post(
        "me/password/", 400, current_password="no", password="the second one"
    )
    browser = Client()
    browser.post("/login/", {"username": "owner", "password": "the first one"})
    browser.post("/password/", {"current_password": "the first one", "password": "the second", "again": "the second"})
    assert browser.get("/").status_code == 200
    assert signs_in("owner", "the second")


def test_the_token_command_prints_a_token_that_is_stored_only_as_a_hash(people):
    output = StringIO()
    call_command("token", "Owner", stdout=output)
    token = output.getvalue().strip()
    assert Client().get("/api/v1/me/", headers={"Authorization": f"Bearer {token}"}).json()["username"] == "owner"
    assert token not in str(list(Token.objects.values())) + str(people.audited("user"))
    with pytest.raises(CommandError, match="no active user"):
        call_command("token", "nobody")


def test_a_deactivated_user_loses_token_and_session(people):
    browser = people.owner.browser
    people.admin.patch(f"users/{people.owner.user.pk}/", {"is_active": False})
    people.owner.get("me/", 401)
    assert browser.get("/").status_code == 302


def test_the_last_platform_admin_stays(people):
    people.admin.patch(f"users/{people.admin.user.pk}/", {"is_platform_admin": False}, 409)
    assert people.admin.get("me/")["is_platform_admin"]
