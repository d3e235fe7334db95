"""A server on a real socket, with teams, and requests made from the contract's descriptors."""

import asyncio
import threading
from contextlib import ExitStack, closing, contextmanager
from itertools import count

import grpc
from google.protobuf.message_factory import GetMessageClass
from sqlalchemy import MetaData

import assay
from assay.settings import Settings
from assay.store.database import Database
from assay_analytics.access.listen_address import listener
from assay_analytics.api.routes import routes
from assay_analytics.server import Server
from assay_analytics.store import tokens
from tests.support.backbone import Backbone


def replies(count=4, right=4, model="m"):
    item = {"type": "choice", "theme": "t", "options": {"A": "iron", "B": "tin"}, "reference": "A", "model": model}
    return [
        {**item, "id": f"q{n}", "question": f"Question {n}?", "reply": f"Answer: {'AB'[n >= right]}"}
        for n in range(count)
    ]


class Shared:
    def __init__(self, database, port, stack):
        self.database, self.address, self._stack = database, f"127.0.0.1:{port}", stack
        self._numbers = count()
        self.channel = stack.enter_context(grpc.insecure_channel(self.address, [("grpc.enable_http_proxy", 0)]))

    def token(self, team, role, name=None):
        with self.database.writing() as connection:
            return tokens.create(connection, team, name or f"{role}-{next(self._numbers)}", role)[1]

    def revoke(self, secret):
        with self.database.writing() as connection:
            tokens.revoke(connection, tokens.find(connection, secret))

    def client(self, token=None):
        return self._stack.enter_context(assay.Client(self.address, token=token))

    def member(self, team, role="submit", name=None):
        return self.client(self.token(team, role, name))

    def call(self, rpc, token, request=None, linger=0.1):
        """The status, its text, and the responses. A stream is left `linger` seconds after its first response."""
        request = request or GetMessageClass(rpc.input_type)()
        method = self.channel.stream_stream(f"/{rpc.containing_service.full_name}/{rpc.name}")
        metadata = [("authorization", f"Bearer {token}")] if token else []
        call, responses = method(iter([request.SerializeToString()]), metadata=metadata, timeout=10), []
        try:
            for response in call:
                if rpc.server_streaming and not responses:
                    threading.Timer(linger, call.cancel).start()
                responses.append(response)
        except grpc.RpcError as error:
            if error.code() != grpc.StatusCode.CANCELLED:
                return error.code(), error.details(), responses
        return grpc.StatusCode.OK, "", responses

    def rows(self):
        tables = MetaData()
        with self.database.reading() as connection:
            tables.reflect(connection)
            return {t.name: sorted(map(repr, connection.execute(t.select()))) for t in tables.sorted_tables}

    @contextmanager
    def working(self):
        backbone, stop = Backbone(self.database), threading.Event()
        backbone._own_runs = None

        async def work():
            async with backbone.working():
                await asyncio.to_thread(stop.wait)

        thread = threading.Thread(target=asyncio.run, args=[work()])
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()


@contextmanager
def serving(database_url, **settings):
    with ExitStack() as stack:
        database = stack.enter_context(closing(Database(database_url)))
        chosen = Settings(database_url=database_url, **{"grpc_listen": "127.0.0.1:0", **settings})
        server = Server(listener(chosen), routes(database, settings.get("config")))
        stack.callback(server.stop, 0)
        yield Shared(database, server.port, stack)
