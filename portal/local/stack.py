"""`topicmarket up` and `topicmarket demo`: every process, on one machine."""

import argparse
import contextlib
import http.client
import os
import signal
import sys
import time
from pathlib import Path

from portal.environment import alone, data_dir
from portal.local import StartError, ports
from portal.local.kafka import EmbeddedKafka
from portal.local.supervisor import Child, Supervisor

_COMMAND = [sys.executable, "-P", "-m", "portal"]


def run_stack(options: argparse.Namespace) -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    with alone("Give a second one its own --data."), contextlib.suppress(KeyboardInterrupt):
        ports.require_free(options.port, "Choose another with --port.", options.host)
        with Supervisor() as supervisor:
            _start(supervisor, data_dir(), options)
            while True:
                supervisor.tend(0.2)


def _start(supervisor: Supervisor, data: Path, options: argparse.Namespace) -> None:
    demo, kafka = options.command == "demo", None
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(options.host, options.host)  # noqa: S104
    url = f"http://[{host}]:{options.port}" if ":" in host else f"http://{host}:{options.port}"
    os.environ["TOPICMARKET_LISTEN_URL"] = url
    if not getattr(options, "no_kafka", False):
        ports_from = 9092 + (options.port - 8000) % 2000 * 10  # instances on different ports look in different places
        kafka = EmbeddedKafka.lay_out(
            data / "kafka", brokers=options.brokers, first_port=options.kafka_port, ports_from=ports_from
        )
        kafka.portal_url = url
        for node in kafka.nodes:
            supervisor.start(f"Kafka node {node}", kafka.prepare(node), data / "logs" / f"kafka-{node}.log")
    flags = ["--kafka"] * bool(kafka) + ["--demo"] * demo
    _finish(supervisor, supervisor.start("prepare", [*_COMMAND, "prepare", *flags]))
    address = ["--host", options.host, "--port", str(options.port)]
    supervisor.start("The apply worker", [*_COMMAND, "worker", "--queues", "apply"])
    web = supervisor.start("The web server", [*_COMMAND, "web", *address, "--workers", "1"])
    _await_web(web, host, options.port)
    supervisor.start("The background worker", [*_COMMAND, "worker", "--queues", "background", "--with-beat"])
    supervisor.start("The relay process", [*_COMMAND, "relay"])
    if demo:
        supervisor.start("The demo traffic", [*_COMMAND, "demo_traffic"])
    if kafka:
        print(f"Kafka is at {','.join(kafka.login().addresses)}.")
    print(f"Topic Market is at {url}/ (Ctrl-C stops it)", flush=True)


def _finish(supervisor: Supervisor, step: Child) -> None:
    while step.process.poll() is None:
        for child in supervisor.children:
            if child is not step and child.process.poll() is not None:
                raise StartError(f"{child.name} could not start. Its log is {child.log}.")
        time.sleep(0.02)
    supervisor.children.remove(step)
    if step.process.returncode:
        raise StartError("Topic Market did not start.")


def _await_web(web: Child, host: str, port: int) -> None:
    deadline = time.monotonic() + 60
    while web.process.poll() is None and time.monotonic() < deadline:
        with contextlib.suppress(OSError), contextlib.closing(http.client.HTTPConnection(host, port, 30)) as client:
            client.request("GET", "/healthz", headers={"Host": "localhost"})
            if client.getresponse().status == 200:
                return
        time.sleep(0.05)
    raise StartError("The web server did not start.")
