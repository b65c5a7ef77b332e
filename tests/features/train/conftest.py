import itertools

import pytest


@pytest.fixture(scope="session")
def zoo(tmp_path_factory):
    from tests.models.tiny import Zoo

    return Zoo(tmp_path_factory.mktemp("zoo"))


@pytest.fixture(scope="session")
def reviews():
    """One word decides the label, so that a tiny model can learn it in a second."""
    things = ["lamp", "chair", "lid", "price", "example"]
    parts = itertools.product(["The", "A", "This"], things, ["is", "was", "is very", "is now"], ["good", "bad"])
    return [(f"{start} {thing} {verb} {word}", word) for start, thing, verb, word in parts]
