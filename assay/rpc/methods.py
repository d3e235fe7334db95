"""The RPCs that take one request, by their bare names, for callers that pass requests on without reading them."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import Message

from assay import v1

Call = Callable[[str, Message], Any]
"""Answers a request to the RPC of that name: with a message, or with an iterator of them if it streams."""


@cache
def rpcs() -> dict[str, MethodDescriptor]:
    files = (import_module(f"assay.v1.{one.name}") for one in iter_modules(v1.__path__) if one.name.endswith("_pb2"))
    services = (service for file in files for service in file.DESCRIPTOR.services_by_name.values())
    return {rpc.name: rpc for service in services for rpc in service.methods if not rpc.client_streaming}
