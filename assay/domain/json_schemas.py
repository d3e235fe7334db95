"""A user's JSON Schema. Nothing that it refers to is ever fetched."""

from typing import Any

from jsonschema import Draft202012Validator, SchemaError
from jsonschema.protocols import Validator
from jsonschema.validators import validator_for
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012


def validator_of(schema: dict[str, Any]) -> Validator:
    # Without a registry of its own, jsonschema downloads what a $ref names.
    return validator_for(schema, Draft202012Validator)(schema, registry=Registry())


def check_schema(schema: object) -> None:
    """Raises a `ValueError` that says what to write instead."""
    if not (isinstance(schema, dict) and isinstance(schema.get("$schema", ""), str)):
        raise ValueError("a JSON Schema, as an object")
    draft = validator_for(schema, Draft202012Validator)
    # Unknown keywords are ignored, so any JSON at all would fit an example that was given in a schema's place.
    if draft.VALIDATORS.keys().isdisjoint(schema):
        raise ValueError('a JSON Schema, with a keyword such as "type"')
    try:
        draft.check_schema(schema)
        root = Resource.from_contents(schema, DRAFT202012)
        _resolve_all(root, Registry().resolver_with_root(root))
    except SchemaError as error:
        raise ValueError(f"a valid JSON Schema ({error.message[:200]})") from None
    except Unresolvable as error:
        raise ValueError(f"a schema that holds all that it refers to ({error.ref[:200]} is not in it)") from None
    except (RecursionError, OverflowError):
        raise ValueError("a simpler schema") from None


def _resolve_all(part: Resource[Any], resolver: Any) -> None:
    for keyword in ("$ref", "$dynamicRef"):
        if isinstance(part.contents, dict) and isinstance(target := part.contents.get(keyword), str):
            resolver.lookup(target)
    for inner in part.subresources():
        _resolve_all(inner, resolver.in_subresource(inner))
