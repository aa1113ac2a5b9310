import os
import time

import pytest


def eventually(condition, seconds=20):
    """The first truthy value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"still not so after {seconds} s")
        time.sleep(0.05)
    return value


def require(found, what):
    """Outside CI a test that lacks a program is skipped. In CI it fails."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")
    return found


def lane():
    """A number that tests which run side by side don't share. Their ports follow from it."""
    return int(os.environ.get("PYTEST_XDIST_WORKER", "gw7")[2:]) % 8 + 8 * bool(os.environ.get("TEST_DATABASE_URL"))
