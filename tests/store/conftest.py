from pathlib import Path

import pytest


@pytest.fixture
def merge():
    """Merge one case into a store, and return its file there and what became of it."""

    def merge(store, name, record):
        theirs = {Path(name): record}
        ((_, path, result),) = store.merge_all(theirs, theirs)
        return path, result

    return merge
