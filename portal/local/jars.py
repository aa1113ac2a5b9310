"""Apache Kafka's jars: fetched once, and checked against pinned checksums at every start."""

import hashlib
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from portal.local import StartError

KAFKA = Path(__file__).with_name("kafka.sha256")


def class_path(pins: Path = KAFKA) -> str:
    """`pins` has a line for each jar: its SHA-256, then its Maven coordinate."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "topicmarket" / "jars"
    cache.mkdir(parents=True, exist_ok=True)
    jars = [
        (coordinate, checksum, cache / f"{coordinate.replace(':', '-')}.jar")
        for checksum, coordinate in map(str.split, pins.read_text().splitlines())
    ]
    missing = [(coordinate, checksum, path) for coordinate, checksum, path in jars if _sha256(path) != checksum]
    with ThreadPoolExecutor(6) as pool:
        for count, _ in enumerate(pool.map(lambda jar: _fetch(*jar), missing), 1):
            ending = "\n" if count == len(missing) or not sys.stdout.isatty() else "\r"
            print(f"Downloading Apache Kafka, only this once: {count}/{len(missing)}", end=ending, flush=True)
    return os.pathsep.join(str(path) for _, _, path in jars)


def _sha256(path: Path) -> str | None:
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.exists() else None


def _fetch(coordinate: str, checksum: str, target: Path) -> None:
    from jgo.maven import MavenContext  # slow to import, and needed only at the first start

    group, artifact, version = coordinate.split(":")
    with TemporaryDirectory(dir=target.parent) as scratch:
        maven = MavenContext(repo_cache=Path(scratch), timeout=60)
        try:
            jar = maven.project(group, artifact).at_version(version).artifact().resolve()
        except (OSError, RuntimeError) as error:
            raise StartError(
                f"Could not download {coordinate}: {error}\n"
                "The first start needs the network. With a cluster of your own, use --no-kafka."
            ) from error
        if _sha256(jar) != checksum:
            raise StartError(f"The download of {coordinate} does not match its pinned checksum.")
        jar.replace(target)
