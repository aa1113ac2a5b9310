import gc
import os
import sys
from importlib import import_module

from django.conf import settings
from django.core.wsgi import get_wsgi_application

if not os.environ.get("DATABASE_URL"):
    sys.modules["django.contrib.postgres"] = None  # type: ignore[assignment]  # else DRF loads PostgreSQL's driver
application = get_wsgi_application()
import_module("portal.keys").require_right_key()
import_module(settings.ROOT_URLCONF)  # now, so that the first request doesn't pay for it
import_module("portal.celery")
gc.freeze()  # what is loaded by now lives for good, so spare the collector from walking it
gc.set_threshold(20_000)  # a long list makes that many objects
sys.setswitchinterval(0.001)  # a page needs the interpreter many times, and a search keeps it busy
