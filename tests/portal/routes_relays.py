"""The part of routes.py for relays and lineage."""

PAGES, API = {}, {}


def stage(world, broker, ids):
    return {}
