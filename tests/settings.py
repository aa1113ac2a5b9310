"""The product's settings, on a data folder of their own, with a quick password hash."""

import atexit
import os
import shutil
import tempfile

from portal import environment

_folder = tempfile.mkdtemp(prefix="topicmarket-tests-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)
for _name in ("CELERY_BROKER_URL", "DATABASE_URL"):
    os.environ[_name] = os.environ.get(f"TEST_{_name}", "")
environment.enter(_folder)

from portal.settings import *  # noqa: E402, F403
from portal.settings import DATABASES  # noqa: E402

if "sqlite" in DATABASES["default"]["ENGINE"]:
    DATABASES["default"]["TEST"] = {"NAME": f"{_folder}/test.sqlite3"}  # a file, so that threads share it
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True
