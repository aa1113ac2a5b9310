import re
import shutil
import subprocess
import sys
from pathlib import Path

import polib
import pytest
import unfold
from django.conf import settings
from django.utils import translation
from django.utils.translation import trans_real

from tests.support.snapshots import clean_environment
from tests.support.waiting import require
from workspaces.retelling import retell

CATALOGUES = [Path(folder, "zh_Hans/LC_MESSAGES/django.po") for folder in settings.LOCALE_PATHS]
_SLOT = re.compile(r"%%|%(?:\(\w+\))?[sd]")
# What the portal doesn't serve of Unfold: its password hash widget, command palette and list of shortcuts.
_UNSERVED = ("forms.py", "command*.html", "shortcuts.html")


def strings_in(folders, scratch, without=()):
    """As gettext finds them."""
    require(shutil.which("xgettext"), "gettext")
    for folder in folders:
        shutil.copytree(
            folder,
            scratch / folder.name,
            ignore=shutil.ignore_patterns("locale", "static", "contrib", "*.pyc", *without),
        )
    (scratch / "locale").mkdir()
    command = [Path(sys.executable).with_name("django-admin"), "makemessages", "-l", "zh_Hans"]
    subprocess.run(command, cwd=scratch, env=clean_environment(), check=True, capture_output=True)
    return {entry.msgid for entry in polib.pofile(scratch / "locale/zh_Hans/LC_MESSAGES/django.po")}


def test_each_string_of_the_portal_is_translated_and_none_is_left_over(pytestconfig, tmp_path):
    folders = [
        pytestconfig.rootpath / name for name in ("portal", "market", "topics", "approvals", "workspaces", "templates")
    ]
    assert strings_in(folders, tmp_path) == {entry.msgid for entry in polib.pofile(CATALOGUES[0]).translated_entries()}


def test_each_string_of_unfold_is_translated(tmp_path):
    known = {key if isinstance(key, str) else key[0] for key in trans_real.translation("zh-hans")._catalog.keys()}  # noqa: SIM118
    needed = strings_in([Path(unfold.__file__).parent], tmp_path, _UNSERVED)
    assert (needed - known, {entry.msgid for entry in polib.pofile(CATALOGUES[1])} - needed) == (set(), set())


@pytest.mark.parametrize("path", CATALOGUES, ids=["portal", "unfold"])
def test_the_compiled_catalogue_is_current_and_keeps_every_placeholder(path):
    def texts(entries):
        return {entry.msgid: entry.msgstr or entry.msgstr_plural[0] for entry in entries}

    written = texts(polib.pofile(path))
    assert texts(polib.mofile(path.with_suffix(".mo"))) == written
    assert [
        text for text, chinese in written.items() if sorted(_SLOT.findall(text)) != sorted(_SLOT.findall(chinese))
    ] == []


def test_each_reader_gets_stored_messages_and_errors_in_their_own_language(people):
    people.owner.patch("me/preferences/", {"language": "zh-hans"})
    assert ["资产市场" in person.page("/") for person in (people.owner, people.viewer)] == [True, False]
    refused = people.owner.client.post("/api/v1/topics/", {}, "application/json", headers={"Accept-Language": "zh-CN"})
    assert "必填" in refused.json()["name"][0]
    with translation.override("zh-hans"):
        chinese = retell("The workspace has no grant to consume a.b.")
    with translation.override("en"):
        assert (chinese, retell(chinese)) == (
            "工作空间没有消费 a.b 的授权。",
            "The workspace has no grant to consume a.b.",
        )
