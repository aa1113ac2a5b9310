"""50 users at once on the demo, with no pause between their calls, on SQLite and on PostgreSQL."""

import random
import re
import statistics
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench.common import PASSWORD, Browser, p95, report
from tests.support.production import production
from tests.support.stack import Remote, Stack

USERS, SECONDS = 50, 30


def visit(stack, number, browser, api, until):
    dice, slug, times, statuses = random.Random(number), f"team{number}", [], Counter()
    pages = ["/", "/marketplace/", "/marketplace/?q=order", "/requests/", "/subscriptions/", "/progress/"]
    pages += [f"/workspaces/{slug}/{page}/" for page in ("topics", "relays", "lineage")]
    assets = [each["id"] for each in api.all("assets/")]
    while (began := time.perf_counter()) < until:
        if (turn := dice.random()) < 0.6:
            status = browser.session.get(stack.url + dice.choice(pages)).status_code
        elif turn < 0.8:
            status = api.send("GET", f"/api/v1/{dice.choice(['assets/', 'topics/', 'grants/', 'requests/'])}", None)[0]
        elif turn < 0.9 and assets:
            wanted = {"asset": assets.pop(), "workspace": slug, "permission": "consume", "reason": "x"}
            status = api.send("POST", "/api/v1/subscriptions/", wanted)[0]
        else:
            status = api.send("POST", "/api/v1/topics/", {"workspace": slug, "name": f"{slug}.t{len(times)}"})[0]
        times.append((time.perf_counter() - began) * 1000)
        statuses[status] += 1
    return times, statuses


def crowd(name, stack):
    admin, people = stack.api("admin"), []
    for number in range(USERS):
        admin.post("users/", username=f"user{number}", password=PASSWORD)
        admin.post("workspaces/", slug=f"team{number}", name="Team", organization="retail", owners=[f"user{number}"])
        browser = Browser(stack, f"user{number}")
        form = {"name": "load", "csrfmiddlewaretoken": browser.session.cookies["csrftoken"]}
        token = re.search(r"tm_[\w-]{43}", browser.session.post(f"{stack.url}/tokens/", form).text)[0]
        people.append((number, browser, Remote(stack.port, token)))
    until = time.perf_counter() + SECONDS
    with ThreadPoolExecutor(USERS) as pool:
        results = list(pool.map(lambda person: visit(stack, *person, until), people))
    times, statuses = [each for found, _ in results for each in found], sum((found for _, found in results), Counter())
    figure = f"{statistics.median(times):.0f} ms, and {p95(times):.0f} ms at the 95th percentile"
    report(f"{name}: {len(times) / SECONDS:.0f} calls a second, each", figure)
    errors = sum(count for status, count in statuses.items() if status >= 500) + stack.output.count("is locked")
    report(f"{name}: errors", f"{errors}, with the statuses {dict(sorted(statuses.items()))}", "0")


def main():
    with tempfile.TemporaryDirectory() as folder, Stack(Path(folder, "data"), "demo") as stack:
        crowd("SQLite", stack)
    with tempfile.TemporaryDirectory() as folder, production(Path(folder)) as stack:
        crowd("PostgreSQL", stack)
