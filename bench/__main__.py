import importlib
import os
import sys

import django

from bench.databases import database

NAMES = ["approvals", "startup", "large_cluster", "progress", "query", "scale", "relays", "clusters", "load"]

if unknown := set(sys.argv[1:]) - set(NAMES):
    sys.exit(f"No such benchmark: {', '.join(unknown)}. There are: {', '.join(NAMES)}.")
with database() as own:
    os.environ |= {"DJANGO_SETTINGS_MODULE": "tests.settings", "TEST_DATABASE_URL": own.get("DATABASE_URL", "")}
    django.setup()
    for name in sys.argv[1:] or NAMES:
        print(f"\n## {name}\n", flush=True)
        importlib.import_module(f"bench.{name}").main()
        print(f"Load over the last minute: {os.getloadavg()[0]:.1f}, on {os.cpu_count()} cores")
