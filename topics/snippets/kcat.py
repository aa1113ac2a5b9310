"""A shell script for kcat. The password goes into a file, since anyone can read a command line."""

from shlex import quote

from topics.snippets.client import Client
from topics.snippets.python import librdkafka_settings


def script(client: Client) -> str:
    settings = librdkafka_settings(client)
    trust = f" -X ssl.ca.pem={quote(str(settings.pop('ssl.ca.pem')))}" if client.ca_certificate else ""
    lines = [
        "umask 077",
        "cat > kcat.conf <<'SETTINGS'",
        *(f"{key}={value}" for key, value in settings.items()),
        "SETTINGS",
    ]
    if client.mechanism.startswith("SCRAM"):
        lines.insert(
            0, "# With Kafka 4, SCRAM needs librdkafka 2.6.1 or newer (kcat -V). An older one needs a PLAIN endpoint."
        )
    lines.append(f'run_kcat() {{ kcat -F kcat.conf{trust} "$@"; }}')
    if client.produces:
        lines.append(f"echo hello | run_kcat -P -X partitioner=murmur2_random -t {quote(client.topic)}")
    if client.consumes:
        lines.append(f"run_kcat -G {quote(client.group)} -X auto.offset.reset=earliest -e -- {quote(client.topic)}")
    return "\n".join(lines) + "\n"
