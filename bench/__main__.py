import importlib
import os
import sys

import django

NAMES = ["approvals", "startup", "large_cluster"]

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()
if unknown := set(sys.argv[1:]) - set(NAMES):
    sys.exit(f"No such benchmark: {', '.join(unknown)}. There are: {', '.join(NAMES)}.")
for name in sys.argv[1:] or NAMES:
    print(f"\n## {name}\n", flush=True)
    importlib.import_module(f"bench.{name}").main()
