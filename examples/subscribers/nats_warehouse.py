"""The same table from a durable consumer on NATS: python nats_warehouse.py FILE [CONSUMER [FILTER]]

With a team's login, which may not make consumers: python nats_warehouse.py FILE --team TEAM[/NAME]
"""

import argparse
import asyncio
import sys

import nats
from nats.js.api import AckPolicy
from warehouse import apply, connect

from assay.bus.address import Address
from assay.bus.users import API_PREFIX, Reader
from assay.settings import load_settings
from assay.v1.events_pb2 import Event

STREAM = "ASSAY_EVENTS"
FIELDS = {
    "scored": "answer_scored",
    "withdrawn": "answer_withdrawn",
    "primary": "primary_changed",
    "deleted": "run_deleted",
}


def decode(message):
    event = Event()
    if field := FIELDS.get(message.subject.split(".")[2]):
        getattr(event, field).MergeFromString(message.data)
    return event


async def follow(path, consumer, subjects, team):
    database = connect(path)
    settings = load_settings()
    # ASSAY_NATS_URL. If it has no login, and you run its `assay up`, yours is found in ASSAY_HOME.
    address = Address(settings.nats_url, home=settings.folder)
    connection = await nats.connect(**address.options, max_reconnect_attempts=-1, reconnect_time_wait=0.5)
    if team:
        jetstream, consumer = connection.jetstream(prefix=API_PREFIX), Reader(*team.split("/", 1)).consumer
    else:
        jetstream = connection.jetstream()
    subscription = await jetstream.pull_subscribe_bind(consumer, STREAM)
    while True:
        try:
            if not team:
                # Each time it has gone quiet, since a broker that loses its storage loses its consumers too.
                await jetstream.add_consumer(
                    STREAM, durable_name=consumer, filter_subject=subjects, ack_policy=AckPolicy.EXPLICIT
                )
            while messages := await subscription.fetch(256, timeout=1):
                with database:
                    for message in messages:
                        apply(database, decode(message))
                for message in messages:
                    await message.ack()
        except TimeoutError:
            # The broker does not answer a request that it forbids.
            if "permissions violation" in str(connection.last_error):
                await connection.close()
                return f'This login may not use the consumer "{consumer}". Give --team with the name of its team.'
        except nats.errors.Error as error:
            print(error, file=sys.stderr)
            await asyncio.sleep(1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("path")
    parser.add_argument("consumer", nargs="?", default="warehouse")
    parser.add_argument("subjects", nargs="?", default="assay.v1.>")
    parser.add_argument("--team")
    sys.exit(asyncio.run(follow(**vars(parser.parse_args()))))
