"""The part of routes.py for accounts and the portal's own health."""

PUBLIC, PAGES, API = [], {}, {}


def stage(world, broker, ids):
    return {}
