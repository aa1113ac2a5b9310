"""`python -m tests.support.warm_java FILE` runs a broker once, and leaves Java's cache of its classes in the file.

The tests start dozens of brokers. With `-XX:AOTCache=FILE` each takes half as long.
"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import django


def main(cache):
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from tests.support.brokers import Broker

    with TemporaryDirectory() as folder:
        broker = Broker(Path(folder))
        broker.kafka.prepare(1)  # formatting is another run of Java, which must not write the cache
        os.environ["JDK_JAVA_OPTIONS"] = f"-XX:AOTCacheOutput={cache}"
        with broker:
            broker.create_topic("warm")
            broker.fill("warm", ["x"])
            broker.commit("warm", "warm", {0: 1})
            broker.nodes[1].process.terminate()
            broker.nodes[1].process.wait(300)


if __name__ == "__main__":
    main(sys.argv[1])
