from hypothesis import given
from hypothesis import strategies as st

from workspaces.spreadsheets import as_cell
from workspaces.text import split_list

items = st.lists(st.from_regex(r"[a-z0-9.:]{1,8}", fullmatch=True), unique=True, max_size=6)
gaps = st.text(",; \t\r\n，；、\u3000\u00a0", min_size=1, max_size=3)


@given(items, gaps)
def test_a_list_reads_the_same_whatever_separates_it(wanted, gap):
    assert split_list(gap + gap.join(wanted + wanted[:1]) + gap) == wanted


@given(st.text(" \t\r=+-@＝a1", max_size=5))
def test_no_cell_starts_a_formula_and_none_loses_text(text):
    assert not as_cell(text).lstrip().startswith(("=", "+", "-", "@", "＝"))
    assert as_cell(text).endswith(text)
