"""The web server: Gunicorn, with threads."""

import sys
from typing import Any

from django.core.exceptions import ImproperlyConfigured
from gunicorn.app.base import BaseApplication
from gunicorn.arbiter import Arbiter
from gunicorn.errors import HaltServer

from portal import logs
from portal.local.ports import require_free


class _Server(BaseApplication):
    def __init__(self, **options: Any) -> None:
        self.options = options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self.options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        try:
            from portal.wsgi import application
        except ImproperlyConfigured as error:
            print(error, file=sys.stderr, flush=True)
            sys.exit(Arbiter.APP_LOAD_ERROR)  # which stops the server, where another status would restart the worker
        return application


def serve(host: str, port: int, workers: int) -> None:
    require_free(port, "Choose another with --port.", host)
    server = _Server(
        bind=f"[{host}]:{port}" if ":" in host else f"{host}:{port}",
        workers=workers,
        worker_class="gthread",
        threads=16,
        limit_request_line=8190,  # for the cursor of a topic with many partitions
        keepalive=130,  # longer than proxies keep an idle connection, or it could close under a request
        graceful_timeout=3,
        logconfig_dict=logs.config(),
        control_socket_disable=True,
    )
    try:
        server.run()
    except HaltServer as halt:  # it escapes when several workers fail to load
        sys.exit(halt.exit_status)
