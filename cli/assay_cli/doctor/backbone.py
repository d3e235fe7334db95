"""Whether the broker and the server can be used."""

from functools import partial
from typing import Any

import grpc
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub

from assay.bus.broker import EVENTS, TRANSIENT, Broker
from assay.client.backends import Remote
from assay.errors import AssayError
from assay.settings import Settings
from assay.targets.base import MAX_TEXT_BYTES
from assay.targets.faults import quote
from assay.v1 import runs_pb2
from assay.v1.runs_pb2_grpc import RunServiceStub
from assay_cli.doctor.findings import Finding, Status

OLDEST_NATS = (2, 9, 10)
SERVER_SECONDS = 3.0


async def check_broker(settings: Settings) -> Finding:
    try:
        broker = Broker.of(settings, "doctor")
        await broker.open()
    except AssayError as error:
        return Finding("broker", "", Status.PROBLEM, str(error))
    try:
        return Finding("broker", broker.address, *await _examine_broker(broker))
    finally:
        await broker.close()


async def _examine_broker(broker: Broker) -> tuple[Status, str]:
    version, payload = broker.client.connected_server_version, broker.client.max_payload
    numbers = (version.major, version.minor, version.patch)
    nats = f"NATS {_dotted(numbers)}"
    if numbers < OLDEST_NATS:
        return Status.PROBLEM, f"{nats} is too old. Install {_dotted(OLDEST_NATS)} or later."
    try:
        storage = (await broker.jetstream.account_info()).limits.max_storage
    except TRANSIENT:
        return Status.PROBLEM, f"{nats} offers this account no JetStream. Run nats-server with -js."
    if 0 < storage < (EVENTS.max_bytes or 0):
        return Status.PROBLEM, f"JetStream may store only {storage:,} bytes. Give the account at least 1 GiB of files."
    summary = f"{nats} with JetStream, and a max_payload of {payload:,} bytes"
    if payload <= MAX_TEXT_BYTES:
        return Status.WARNING, f"{summary}, so the events of the longest replies are abridged. Set max_payload to 8MB."
    return Status.OK, f"{summary}."


def _dotted(version: tuple[int, int, int]) -> str:
    return ".".join(map(str, version))


def check_server(address: str, settings: Settings) -> Finding:
    found = partial(Finding, "server", address)
    request = HealthCheckRequest(service=runs_pb2.DESCRIPTOR.services_by_name["RunService"].full_name)
    try:
        remote = Remote(address, settings)
    except AssayError as error:
        return found(Status.PROBLEM, str(error))
    health: Any = HealthStub(remote.channel)  # Its published types lack its methods.
    try:
        status = health.Check(request, timeout=SERVER_SECONDS).status
        if status == HealthCheckResponse.SERVING:
            RunServiceStub(remote.channel).ListRuns(runs_pb2.ListRunsRequest(page_size=1), timeout=SERVER_SECONDS)
    except grpc.RpcError as error:
        if error.code() == grpc.StatusCode.UNAUTHENTICATED:
            return found(Status.PROBLEM, quote(error.details() or "", ""))
        if error.code() in (grpc.StatusCode.NOT_FOUND, grpc.StatusCode.UNIMPLEMENTED):
            return found(Status.PROBLEM, "This is not an Assay server. Correct ASSAY_SERVER.")
        advice = "Start it with `assay up`, or set ASSAY_SERVER to its host:port."
        return found(Status.PROBLEM, f"No answer ({quote(error.details() or '', '')}). {advice}")
    finally:
        remote.close()
    if status != HealthCheckResponse.SERVING:
        return found(Status.PROBLEM, "It is not serving. Read its log, and start it again.")
    return found(Status.OK, "Its API is serving.")
