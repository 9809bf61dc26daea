"""What holds for every test. setup.cfg says where the helpers are found."""

import pytest

pytest.register_assert_rewrite("support", "driver", "jobs", "random_program", "stops", "watched")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """Keeps the plans of replays out of the developer's home."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield
