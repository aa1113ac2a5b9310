import subprocess
import sys

_AS_A_WORKER = """
import sys, django
django.setup()
import topics.relays.running.process
assert "celery" not in sys.modules
from portal.celery import app
app.loader.import_default_modules()
print(*sys.modules)
"""


def test_background_processes_go_without_the_api_and_other_large_modules_that_they_seldom_need(monkeypatch):
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "tests.settings")
    monkeypatch.setenv("CELERY_SKIP_CHECKS", "1")
    loaded = subprocess.run([sys.executable, "-c", _AS_A_WORKER], capture_output=True, text=True, check=True).stdout
    large = {"rest_framework.views", "cryptography.x509", "yarl"}
    assert {"topics.sync.tasks", *large} & set(loaded.split()) == {"topics.sync.tasks"}
