"""`released/` holds a backup from each release, of `bench.scale_data.fill(5)` under the key below."""

import base64
import zipfile
from pathlib import Path

import msgspec
import pytest

from tests.support.stack import Stack

KEY = base64.urlsafe_b64encode(b"only for the tests".ljust(32)).decode()
CHANGED_BY_A_RESTORE = ("topics.cluster", "workspaces.auditentry")


def tables(backup):
    with zipfile.ZipFile(backup) as archive:
        return {name: msgspec.msgpack.decode(archive.read(name)) for name in archive.namelist() if "/" in name}


@pytest.mark.parametrize(
    "backup", sorted(Path(__file__).with_name("released").glob("*.zip")), ids=lambda path: path.stem
)
def test_what_a_release_stored_is_migrated_whole(backup, tmp_path):
    stack, again = Stack(tmp_path / "data", TOPICMARKET_ENCRYPTION_KEY=KEY), tmp_path / "again.zip"
    for step in (("restore", backup), ("migrate", "--check"), ("backup", again)):
        done = stack.run(*step)
        assert done.returncode == 0, done.stderr
    before, after = tables(backup), tables(again)
    assert len(before["market.subscription/0"]) == 425
    for name, rows in before.items():
        assert len(after[name]) >= len(rows) if name.startswith(CHANGED_BY_A_RESTORE) else after[name] == rows, name
