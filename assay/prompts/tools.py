"""Under `--tools native`, an item's tools leave its prompt and go through the provider's function calling."""

from copy import copy

from assay.domain.vocabulary import ItemType
from assay.kinds.tool_call import native_tools
from assay.v1.domain_pb2 import Asking, Item, ToolSpec


def offered_tools(item: Item, asking: Asking) -> tuple[ToolSpec, ...]:
    return native_tools(item) if asking.native_tools and item.type == ItemType.TOOL_CALL else ()


def without_offered_tools(item: Item, asking: Asking) -> Item:
    if asking.native_tools and item.type == ItemType.TOOL_CALL and "tools" in item.tags:
        item = copy(item)
        del item.tags["tools"]
    return item
