from tests.support.live import live, live_on  # noqa: F401
