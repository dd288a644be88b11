import pytest

from exactref.generation import search


@pytest.fixture(autouse=True, scope="module")
def small_pools():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(search, "_POOL_SIZES", (40, 160))
        yield
