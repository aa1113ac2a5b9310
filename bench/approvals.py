"""From an approval until its ACLs exist, in bare `create_acls` calls."""

import statistics
import time

from bench.common import Browser, report, site, timed

SINGLES, MANY = 30, 200


def main():
    with site() as portal:
        api, browser = portal.curator, Browser(portal.stack, "curator")
        one_by_one = {
            "API": lambda ids: api.post(f"requests/{ids[0]}/approve/"),
            "page": lambda ids: browser.post("/approvals/approve/", only=ids[0]),
            "admin": lambda ids: browser.post(f"/admin/approvals/request/{ids[0]}/approve/"),
        }
        at_once = {
            "API": lambda ids: api.post("requests/approve/", ids=ids),
            "page": lambda ids: browser.post("/approvals/approve/", ids=ids),
        }
        for _ in range(20):
            portal.bare.create_acls()
        for interface, click in one_by_one.items():
            ours, bare = [], []
            for subscription in portal.pending_subscriptions(SINGLES):
                time.sleep(0.1)
                ours.append(portal.time_approval(click, [subscription]))
                time.sleep(0.1)
                bare.append(timed(portal.bare.create_acls))
            took, call = statistics.median(ours), statistics.median(bare)
            report(f"One approval, {interface}", f"{took:.0f} ms = {took / call:.2f} bare calls of {call:.1f} ms", "2")
        for interface, click in at_once.items():
            took = portal.time_approval(click, portal.pending_subscriptions(MANY))
            report(f"{MANY} approvals at once, {interface}", f"{took:.0f} ms = {took / call:.1f} bare calls", "30")
