import re
from datetime import timedelta

from axes.models import AccessAttempt
from django.db.models import F
from django.test import Client

from portal.accounts.tasks import send_reset


def sign_in(username, password):
    return Client().post("/login/", {"username": username, "password": password}).status_code


def test_ten_failures_lock_the_name_for_a_while(people):
    for person in (people.owner, people.viewer):
        people.admin.post(f"users/{person.user.pk}/password/", password="a long sentence")
    assert [sign_in(name, "wrong") for name in ("owner", " OWNER") * 5] == [200] * 9 + [429]
    assert [sign_in(name, "a long sentence") for name in ("owner", "viewer")] == [429, 302]
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=16))
    assert sign_in("owner", "a long sentence") == 302


def test_without_a_mail_server_the_page_for_a_forgotten_password_says_so(people):
    assert "sends no e-mail" in Client().get("/login/forgotten/").text


def test_a_link_by_mail_sets_a_password_once(people, mailbox, monkeypatch):
    people.admin.post("users/", username="ada", email="ada@example.com", password="a long sentence")
    monkeypatch.setattr("portal.accounts.passwords.send_on_commit", lambda task, email: send_reset(email))
    for address in ("nobody@example.com", " Ada@Example.com", "ada@example.com"):
        assert "If an account has this address" in Client().post("/login/forgotten/", {"email": address}).text
    ((_to, message),) = mailbox.messages
    link, browser = re.search(r"/login/reset/\S+", message.get_content())[0], Client()
    for _ in range(10):
        sign_in("ada", "wrong")
    form = browser.get(link).url
    assert browser.post(form, dict.fromkeys(["new_password1", "new_password2"], "short")).status_code == 200
    assert browser.post(form, dict.fromkeys(["new_password1", "new_password2"], "another sentence")).url == "/login/"
    assert [sign_in("ada", password) for password in ("a long sentence", "another sentence")] == [200, 302]
    assert "used already" in Client().get(link, follow=True).text
