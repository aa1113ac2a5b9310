"""The part of routes.py for operating clusters."""

PAGES = {"/clusters/": "AURFODVNSCXZ"}
API = {}


def stage(world, broker, ids):
    return {}
