from contextlib import AsyncExitStack

import pytest

from assay.bus.jetstream import JetStreamBus
from assay.settings import Settings
from tests.support.servers import nats_cluster, nats_server


@pytest.fixture
def broker(tmp_path):
    with nats_server(tmp_path) as server:
        yield server


@pytest.fixture(scope="package")
def cluster(tmp_path_factory):
    """Shared, since an election takes seconds. A test that stops nodes starts its own."""
    with nats_cluster(tmp_path_factory.mktemp("cluster")) as nodes:
        yield nodes


@pytest.fixture
async def connect(broker):
    """Takes the broker so that connections close before it stops."""
    async with AsyncExitStack() as stack:

        async def connect(url, **options):
            bus = await JetStreamBus.open(Settings(nats_url=url), "test", **options)
            stack.push_async_callback(bus.close)
            return bus

        yield connect
