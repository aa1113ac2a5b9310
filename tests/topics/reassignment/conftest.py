import pytest


@pytest.fixture
def world(people, trio):
    people.register(trio)
    return people
