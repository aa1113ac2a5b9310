"""Lists, searches and details with 10,000 topics and 100,000 requests, and with a hundredth of that.

The two portals run side by side and are asked in turn.
"""

import statistics
import subprocess
import tempfile
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from bench.common import Browser, p95, report, timed
from bench.databases import database
from portal.environment import new_keys
from tests.support.stack import COMMAND, Stack
from tests.support.waiting import eventually

WORKSPACES, TIMES = 1000, 20
PATHS = {
    "owner": """
        / /marketplace/ /marketplace/?q=payment /marketplace/?q=order+refund+库存 /marketplace/?tag=stock&sort=popular
        /marketplace/1/ /subscriptions/ /subscriptions/1/ /requests/ /requests/?state=rejected /requests/1/ /approvals/
        /approvals/?tab=history /notifications/ /access-review/ /audit/ /workspaces/w0/ /workspaces/w0/topics/
        /workspaces/w0/topics/?tab=granted /workspaces/w0/topics/?tab=organization&q=order /topics/1/ /grants/1/
        /progress/ /progress/?tab=topics /progress/1/ /groups/1/ /topics/1/progress/ /drift/
        assets/ assets/?search=payment assets/facets/ assets/1/ topics/ topics/?search=order topics/1/ grants/
        subscriptions/ requests/ requests/?box=mine requests/1/ notifications/ audit/ workspaces/ access-review/
        progress/ groups/ activity/""",
    "curator": """
        /approvals/ /approvals/?tab=history /access-review/ /admin/ /admin/market/asset/ /admin/market/asset/?q=payment
        /admin/market/asset/1/change/ /admin/market/subscription/ /admin/approvals/request/
        /admin/workspaces/auditentry/ requests/?box=pending subscriptions/ overview/""",
    "boss": """
        /admin/topics/topic/ /admin/topics/topic/?q=order /admin/topics/topic/1/change/ /admin/topics/grant/
        /admin/topics/credential/ /admin/approvals/request/ /admin/workspaces/workspace/
        /admin/workspaces/auditentry/""",
    "admin": """
        / /approvals/ /access-review/ /progress/ /admin/topics/topic/ /admin/topics/grant/ /admin/market/asset/
        /admin/market/subscription/ /admin/approvals/request/ /admin/workspaces/auditentry/""",
}


@contextmanager
def portal(workspaces):
    """The web server alone, since none of these pages reads Kafka. Gives a way to ask for a path as someone."""
    with tempfile.TemporaryDirectory() as folder, database() as setting:
        stack = Stack(Path(folder, "data"), PYTHONPATH=str(Path(__file__).parents[1]), **setting, **new_keys())
        for step in (["migrate"], ["shell", "-c", f"from bench.scale_data import fill; fill({workspaces})"]):
            subprocess.run([COMMAND, *step, "-v0", "--data", stack.data], env=stack.environment, check=True)
        command = [COMMAND, "web", "--workers", "1", "--port", str(stack.port), "--data", stack.data]
        with subprocess.Popen(command, env=stack.environment) as web:
            try:
                eventually(stack.is_healthy, 60)
                people = {name: (Browser(stack, name), stack.api(name)) for name in PATHS}
                yield lambda name, path: people[name][not path.startswith("/")].get(path)
            finally:
                web.terminate()


def measure(portals, name, path):
    """The 95th percentile at full size, and the ratio of the medians."""
    rounds = [[timed(partial(ask, name, path)) for ask in portals] for _ in range(TIMES + 1)][1:]
    small, large = zip(*rounds, strict=True)
    return p95(large), statistics.median(large) / statistics.median(small)


def main():
    with portal(WORKSPACES // 100) as small, portal(WORKSPACES) as large:
        found = {
            (name, path): measure((small, large), name, path) for name, paths in PATHS.items() for path in paths.split()
        }
    for (name, path), (slowest, ratio) in found.items():
        report(f"{name} {path}", f"{slowest:4.0f} ms {ratio:5.2f} times")
    ordinary = [figures for (name, _), figures in found.items() if name != "admin"]
    for what, side, limit, unit in (("95th percentile", 0, 100, "ms"), ("growth from a hundredth", 1, 2, "times")):
        values = [figures[side] for figures in ordinary]
        within = f"{sum(each <= limit for each in values)} of {len(values)} within the target"
        report(f"Worst {what}, but for the platform admin", f"{max(values):.1f} {unit}; {within}", f"{limit} {unit}")
