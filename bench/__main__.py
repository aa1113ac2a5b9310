import importlib
import os
import sys

import django

NAMES = ["approvals", "startup", "large_cluster", "progress", "query", "scale", "relays", "clusters", "load"]

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
os.environ["BENCH_DATABASE_URL"] = os.environ.get("DATABASE_URL", "")  # the tests' settings clear the original
django.setup()
if unknown := set(sys.argv[1:]) - set(NAMES):
    sys.exit(f"No such benchmark: {', '.join(unknown)}. There are: {', '.join(NAMES)}.")
for name in sys.argv[1:] or NAMES:
    print(f"\n## {name}\n", flush=True)
    importlib.import_module(f"bench.{name}").main()
    print(f"Load over the last minute: {os.getloadavg()[0]:.1f}, on {os.cpu_count()} cores")
