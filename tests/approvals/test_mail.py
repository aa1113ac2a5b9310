from approvals.mail import send_due
from approvals.models import Notification
from workspaces.models import User


def ask(people, person=None, workspace="orders", reason=""):
    return (person or people.outsider).post("requests/join/", workspace=workspace, reason=reason)["id"]


def test_each_notification_is_mailed_once_with_a_link(world, mailbox, settings):
    subscription = world.subscribed(world.listed())
    for _ in range(2):
        send_due()
    assert len(mailbox.messages) == Notification.objects.count()
    (news,) = [each for each in mailbox.of("owner") if "subscription" in each["Subject"]]
    assert news["Subject"].strip() == "[Topic Market] A new subscription to your topic: billing → orders.events"
    assert f"{settings.SITE_URL}/subscriptions/{subscription['id']}/" in news.get_content()
    assert "billing" in world.owner.page(f"/subscriptions/{subscription['id']}/")


def test_what_people_type_stays_text(people, mailbox):
    reason = "<b>你好</b>\n.\nBcc: other@example.com\n" + "长" * 900
    ask(people, reason=reason)
    send_due()
    ((recipients, message),) = mailbox.messages
    assert (recipients, message["Bcc"], message.get_content_type()) == (
        ["retail-admin@example.com"],
        None,
        "text/plain",
    )
    assert reason in message.get_content().replace("\r\n", "\n")


def test_a_muted_kind_reaches_neither_the_portal_nor_the_mailbox(people, mailbox):
    assert not people.retail_admin.submit("/preferences/", muted=["to_decide"])
    people.outsider.post(f"requests/{ask(people)}/comment/", comment="Please")
    send_due()
    assert people.retail_admin.notifications() == ["commented"]
    assert ["A comment" in each["Subject"] for each in mailbox.of("retail-admin")] == [True]


def test_a_refused_address_holds_up_no_other_and_a_passing_refusal_is_tried_again(people, mailbox):
    mailbox.refusals = {"retail-admin@example.com": "550 No such user", "finance-admin@example.com": "451 Later"}
    User.objects.filter(username="neighbour").update(email="")
    ask(people), ask(people, workspace="billing"), ask(people, people.owner, "shipping"), ask(people, people.neighbour)
    send_due()
    mailbox.refusals = {}
    send_due()
    assert [recipients for recipients, _ in mailbox.messages] == [["owner@example.com"], ["finance-admin@example.com"]]
    assert not Notification.objects.filter(to_mail=True)


def test_many_notifications_at_once_come_as_one_message(people, mailbox):
    request = ask(people)
    for number in range(9):
        people.outsider.post(f"requests/{request}/comment/", comment=f"Plea {number}")
    send_due()
    (message,) = mailbox.of("retail-admin")
    assert (message["Subject"], message.get_content().count("Plea")) == ("[Topic Market] 10 notifications", 9)
