from django.test.utils import override_script_prefix
from django.urls import reverse

from workspaces.links import path_to


def test_it_gives_what_reverse_gives():
    calls = [("home",), ("request", 7), ("request", 2**62), ("topics", "a-b_1"), ("admin:market_asset_change", 3)]
    for prefix in ("/", "/under/", "/"):
        with override_script_prefix(prefix):
            assert [path_to(*each) for each in calls] == [reverse(name, args=rest) for name, *rest in calls]
