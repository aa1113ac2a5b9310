import pytest

pytest.register_assert_rewrite("tests.support")  # so that a failure in a helper shows its values
