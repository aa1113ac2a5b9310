"""How soon `topicmarket up` serves, from the second start on, and how much memory it takes."""

import statistics
import tempfile
import time
from pathlib import Path

from bench.common import report
from tests.support.stack import Stack


def main():
    with tempfile.TemporaryDirectory() as folder:
        stack, starts = Stack(Path(folder, "data"), "up"), []
        with stack:
            admin = stack.api("admin")
            admin.post("organizations/", slug="acme", name="Acme")
            admin.post("workspaces/", slug="shop", name="Shop", organization="acme")
        for number in range(3):
            began = time.perf_counter()
            with stack:
                starts.append(time.perf_counter() - began)
                admin.live(f"topics/{admin.post('topics/', workspace='shop', name=f'shop.t{number}')['id']}/")
                time.sleep(8)  # until the scheduler and both workers have been at work
                processes = [stack.process, *stack.process.children(recursive=True)]
                megabytes = {each: each.memory_info().rss / 1e6 for each in processes}
                java = sum(size for each, size in megabytes.items() if each.name() == "java")
        report("Until it serves, Kafka included", f"{statistics.median(starts):.1f} s", "10 s")
        report("Resident memory of all but Kafka", f"{sum(megabytes.values()) - java:.0f} MB", "480 MB")
        report("Resident memory of Kafka", f"{java:.0f} MB")
