import threading
import time

from django.db import connection

from tests.support.waiting import eventually
from tests.support.world import World
from topics.relays.running import process


class Relaying(World):
    """The cast, with the relay process's loop running on a thread."""

    def begin(self):
        def serve():
            process.serve(self.stopping)
            connection.close()

        self.stopping = threading.Event()
        self.thread = threading.Thread(target=serve)
        self.thread.start()

    def end(self):
        self.stopping.set()
        self.thread.join()

    def relay(self, kind, source, routes, *, start=True, workspace="orders", **fields):
        """Gives its path."""
        body = {"workspace": workspace, "name": f"relay-{time.time_ns()}", "source": source, "start_from": "earliest"}
        path = f"{kind}/{self.owners[workspace].post(f'{kind}/', routes=routes, **body | fields)['id']}/"
        if start:
            self.owners[workspace].post(f"{path}start/")
        return path

    def forward(self, source, *routes, **fields):
        """A route is a destination, or that and its conditions."""
        pairs = [route if isinstance(route, tuple) else (route,) for route in routes]
        spelled = [{"destination": to, "conditions": [when(*each) for each in rules]} for to, *rules in pairs]
        return self.relay("forwards", source, spelled, **fields)

    def push(self, source, server, **fields):
        return self.relay("pushes", source, [{"url": f"{server.url}/hook"}], **fields)

    def until(self, path, seconds=40, **wanted):
        try:
            return eventually(lambda: (found := self.auditor.get(path)).items() >= wanted.items() and found, seconds)
        except AssertionError:
            found = self.auditor.get(path)
            raise AssertionError({key: found[key] for key in (*wanted, "problem", "last_error")}) from None


def when(field, op, values):
    return {"field": field, "op": op, "values": values}
