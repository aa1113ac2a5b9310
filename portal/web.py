"""The web server: Gunicorn, with threads."""

from typing import Any

from gunicorn.app.base import BaseApplication

from portal.local.ports import require_free


class _Server(BaseApplication):
    def __init__(self, **options: Any) -> None:
        self.options = options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self.options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        from portal.wsgi import application

        return application


def serve(host: str, port: int, workers: int) -> None:
    require_free(port, "Choose another with --port.", host)
    _Server(
        bind=f"[{host}]:{port}" if ":" in host else f"{host}:{port}",
        workers=workers,
        worker_class="gthread",
        threads=16,
        limit_request_line=8190,  # for the cursor of a topic with many partitions
        keepalive=30,
        graceful_timeout=3,
        loglevel="warning",
        control_socket_disable=True,
    ).run()
