"""The `topicmarket` command. It imports little, because the supervisor stays in memory."""

import argparse
import gc
import os
import sys

from django.core.exceptions import ImproperlyConfigured

from portal import environment
from portal.local import StartError

_ABOUT = """A self-service portal for Apache Kafka.

`topicmarket help` lists the other commands. Among those are token, backup, restore, rotate_key and import_agent.
Every command takes --data DIR, the folder for the database, the keys and the embedded Kafka (default: ./data)."""


def _port(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 65500:
        raise argparse.ArgumentTypeError(f"{text!r} is not a port from 1 to 65499")
    return int(text)


def _parser() -> tuple[argparse.ArgumentParser, list[str]]:
    parser = argparse.ArgumentParser("topicmarket", description=_ABOUT, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    up = commands.add_parser("up", help="run everything, with an embedded Kafka, until Ctrl-C")
    demo = commands.add_parser("demo", help="the same, with example people, topics and traffic")
    web = commands.add_parser("web", help="run the web server alone")
    worker = commands.add_parser("worker", help="run a Celery worker alone; further options go to Celery")
    commands.add_parser("beat", help="run Celery's scheduler alone")
    commands.add_parser("relay", help="run the relays alone; several such processes share the work")
    commands.add_parser("keys", help="print a new pair of keys, for production")
    for each in (up, demo, web):
        each.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
        each.add_argument("--port", type=_port, default=8000, help="(default: %(default)s)")
    for each in (up, demo):
        each.add_argument("--brokers", type=int, choices=(1, 3), help="Kafka nodes, set at the first start")
        each.add_argument("--kafka-port", type=_port, help="the first of the embedded Kafka's ports")
    up.add_argument("--no-kafka", action="store_true", help="for those who have a cluster")
    web.add_argument("--workers", type=int, default=2, help="processes (default: %(default)s)")
    worker.add_argument("--queues", default="apply,background", help="(default: %(default)s)")
    worker.add_argument("--with-beat", action="store_true", help="run the scheduler in this process too")
    return parser, list(commands.choices)


def main() -> None:
    gc.set_threshold(50_000)  # starting makes many objects, and next to no garbage
    common = argparse.ArgumentParser("topicmarket", add_help=False, allow_abbrev=False)
    common.add_argument("--data")
    found, arguments = common.parse_known_args()
    parser, own = _parser()
    try:
        if arguments and arguments[0] not in (*own, "-h", "--help"):
            _manage(found.data, arguments)
            return
        options, extra = parser.parse_known_args(arguments or ["--help"])
        if extra and options.command not in ("worker", "beat"):
            parser.error(f"unrecognized arguments: {' '.join(extra)}")
        _run(found.data, options, extra)
    except (StartError, ImproperlyConfigured) as error:
        sys.exit(str(error))


def _enter(data: str | None, *, make_keys: bool) -> None:
    try:
        environment.enter(data, make_keys=make_keys)
    except OSError as error:
        raise StartError(f"Can't use {error.filename} for data: {error.strerror}.") from None


def _manage(data: str | None, arguments: list[str]) -> None:
    from django.core.management import execute_from_command_line

    _enter(data, make_keys=not os.environ.get("DATABASE_URL"))  # a shared database needs the same keys everywhere
    execute_from_command_line(["topicmarket", *arguments])


def _run(data: str | None, options: argparse.Namespace, extra: list[str]) -> None:
    if options.command == "keys":
        print(*(f"{name}={key}" for name, key in environment.new_keys().items()), sep="\n")
        return
    _enter(data, make_keys=options.command in ("up", "demo"))
    if options.command in ("up", "demo"):
        from portal.local.stack import run_stack

        run_stack(options)
    elif options.command == "web":
        from portal.web import serve

        serve(options.host, options.port, options.workers)
    else:
        _run_in_background(options, extra)


def _run_in_background(options: argparse.Namespace, extra: list[str]) -> None:
    import django

    os.environ["CELERY_SKIP_CHECKS"] = "1"  # they would load the admin and the API into every worker
    django.setup()
    from portal.keys import require_right_key

    require_right_key()
    if options.command == "relay":
        from topics.relays.running.process import main as run_relays

        run_relays()
        return
    from portal.celery import run_beat, run_worker

    if options.command == "worker":
        run_worker(options.queues, extra, with_beat=options.with_beat)
    else:
        run_beat(extra)
