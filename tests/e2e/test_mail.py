import socket

from tests.support.servers import Mailbox
from tests.support.stack import Stack
from tests.support.waiting import eventually


def test_a_mail_server_that_hangs_delays_nothing_else_and_gets_the_mail_once_it_is_back(tmp_path, broker):
    mailbox = Mailbox()
    with Stack(tmp_path / "data", "up", "--no-kafka", TOPICMARKET_SMTP_URL=f"smtp://127.0.0.1:{mailbox.port}") as stack:
        admin = stack.api("admin")
        admin.post("clusters/", slug="local", name="Local", **broker.connection())
        admin.post("users/", username="boss", email="boss@example.com")
        admin.post("organizations/", slug="acme", name="Acme")
        admin.post("organizations/acme/members/", user="boss", role="admin")
        admin.post("workspaces/", slug="shop", name="Shop", organization="acme")
        with socket.create_server(("127.0.0.1", mailbox.port)) as silent:
            admin.post("requests/new-workspace/", slug="fresh", name="Fresh", organization="acme")
            silent.settimeout(60)
            with silent.accept()[0]:
                topic = admin.live(f"topics/{admin.post('topics/', workspace='shop', name='shop.a')['id']}/")
                eventually(lambda: admin.post("clusters/local/refresh/") or admin.all(f"activity/?topic={topic['id']}"))
        with mailbox:
            (message,) = eventually(lambda: mailbox.of("boss"), 60)
        assert f"{stack.url}/requests/" in message.get_content()
