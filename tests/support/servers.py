"""Local servers: a receiver of pushes, a Schema Registry that follows Confluent's documented API, and SMTP."""

import email.policy
import itertools
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from aiosmtpd.controller import Controller

from portal.local.ports import free_block
from tests.support.waiting import lane


class Seen(NamedTuple):
    at: float
    path: str
    headers: dict
    body: bytes


class Server:
    """`answer` takes what was seen, and gives a status, or a status with headers and a body."""

    def __init__(self, answer=lambda seen: 200):
        self.answer, self.seen, self.accepted = answer, [], []
        self.port, self.running = free_block(next(_ports), 1), None
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        server = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version, disable_nagle_algorithm, wbufsize = "HTTP/1.1", True, 65536

            def do_POST(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                if server.running is not self.server:
                    self.close_connection = True
                    return
                seen = Seen(time.time(), self.path, {k.lower(): v for k, v in self.headers.items()}, body)
                server.seen.append(seen)
                answer = server.answer(seen)
                status, headers, text = answer if isinstance(answer, tuple) else (answer, {}, b"")
                if 200 <= status < 300:
                    server.accepted.append(seen)
                self.send_response_only(status)
                for name, value in (headers | {"Content-Length": len(text)}).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(text)

            do_GET = do_POST

        class Listener(ThreadingHTTPServer):
            request_queue_size = 512

            def handle_error(self, *_):
                """A client that was killed."""

        self.running = Listener(("127.0.0.1", self.port), Handler)
        threading.Thread(target=self.running.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        running, self.running = self.running, None
        running.shutdown()
        running.server_close()

    @property
    def bodies(self):
        return [each.body.decode() for each in self.accepted]


_ports = itertools.count(11000 + lane() * 200)


class RegistryServer(Server):
    def __init__(self):
        super().__init__(self._serve)
        self.schemas = []

    def add(self, subject, schema, kind="AVRO"):
        """Gives the bytes that its records start with."""
        number = len(self.schemas) + 1
        entry = {"subject": subject, "id": number, "version": number, "schema": json.dumps(schema)}
        self.schemas.append(entry | ({} if kind == "AVRO" else {"schemaType": kind}))
        return b"\0" + number.to_bytes(4)

    def _serve(self, seen):
        path = unquote(urlsplit(seen.path).path)
        routes = {"/subjects": sorted({each["subject"] for each in self.schemas})}
        for each in self.schemas:
            routes[f"/schemas/ids/{each['id']}"] = routes[f"/subjects/{each['subject']}/versions/latest"] = each
        found = routes.get(path, {"error_code": 40401, "message": "Not found."})
        return 200 if path in routes else 404, {"Content-Type": "application/json"}, json.dumps(found).encode()


class Mailbox:
    """A real SMTP server. `refusals` holds its answer to some addresses."""

    def __init__(self):
        self.port, self.messages, self.refusals = free_block(next(_ports), 1), [], {}

    def __enter__(self):
        self.controller = Controller(self, "127.0.0.1", self.port, ready_timeout=30, server_hostname="localhost")
        self.controller.start()
        return self

    def __exit__(self, *_):
        self.controller.stop()

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address not in self.refusals:
            envelope.rcpt_tos.append(address)
        return self.refusals.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):
        self.messages.append((envelope.rcpt_tos, email.message_from_bytes(envelope.content, policy=email.policy.SMTP)))
        return "250 OK"

    def of(self, username):
        return [message for recipients, message in self.messages if f"{username}@example.com" in recipients]
