import os
import re
import subprocess
import sys

from tests.support.postgresql import postgresql


def test_the_races_and_our_own_sql_hold_on_postgresql_too(pytestconfig):
    with postgresql() as database:
        done = subprocess.run(
            [sys.executable, "-m", "pytest", "-q", "-n0", "-m", "race or own_sql", "-p", "no:cacheprovider"],
            env=os.environ | {"TEST_DATABASE_URL": database.url, "DJANGO_SETTINGS_MODULE": "tests.settings"},
            cwd=pytestconfig.rootpath,
            capture_output=True,
            text=True,
        )
    assert done.returncode == 0, done.stdout[-8000:]
    assert int(re.search(r"(\d+) passed", done.stdout)[1]) >= 10
