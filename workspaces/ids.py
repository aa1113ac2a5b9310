"""The numbers that can be a row's ID. A larger one must never reach the database."""

import re

MAX_ID = 2**62
ID_PATTERN = "[0-9]{1,18}"


def is_id(typed: str) -> bool:
    return bool(re.fullmatch(ID_PATTERN, typed))
