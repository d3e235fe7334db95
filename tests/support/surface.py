"""What programs can be written against, beside the protos: commands, functions, settings and the page's calls."""

import inspect
from typing import get_args

import typer

import assay
from assay.rpc.methods import rpcs
from assay.settings import Settings
from assay_analytics.web.calls import endpoints
from assay_cli.main import app


def surface():
    """Each entry point, with what it `takes` in any order, `in_order`, and `needs`."""
    entries = dict(_commands("assay", typer.main.get_command(app)))
    for name in assay.__all__:
        entries[f"assay.{name}"] = _function(getattr(assay, name))
    for name, method in inspect.getmembers(assay.Client, inspect.isfunction):
        if not name.startswith("_"):
            entries[f"Client.{name}"] = _function(method)
    entries["settings"] = _entry([f"ASSAY_{name.upper()}" for name in Settings.model_fields])
    entries["POST api/"] = _entry(set(endpoints()) & set(rpcs()))
    return entries


def breaks(released, present):
    """Why a program written against `released` could fail on `present`."""
    for name, old in released.items():
        if (new := present.get(name)) is None:
            yield f"{name} is gone"
            continue
        yield from (f"{name} no longer takes {one}" for one in old["takes"] if one not in new["takes"])
        yield from (f"{name} now needs {one}" for one in new["needs"] if one not in old["needs"])
        if new["in_order"][: len(old["in_order"])] != old["in_order"]:
            yield f"{name} takes its arguments in another order"


def _entry(takes=(), in_order=(), needs=()):
    return {"takes": sorted(takes), "in_order": list(in_order), "needs": sorted(needs)}


def _commands(name, command):
    options = [one for one in command.params if one.param_type_name == "option"]
    flags = [flag for one in options for flag in (*one.opts, *one.secondary_opts)]
    arguments = [one.name for one in command.params if one not in options]
    yield name, _entry(flags, arguments, [one.opts[0] for one in command.params if one.required])
    for word, inner in getattr(command, "commands", {}).items():
        yield from _commands(f"{name} {word}", inner)


def _function(function):
    if inspect.isclass(function) and issubclass(function, Exception):
        return _entry()
    parameters = [one for one in inspect.signature(function).parameters.values() if one.name != "self"]
    named = [one for one in parameters if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)]
    # The keys of `**filters: Unpack[Filters]`.
    unpacked = [kind for one in parameters if one.kind is one.VAR_KEYWORD for kind in get_args(one.annotation)]
    return _entry(
        [*(one.name for one in named), *(key for kind in unpacked for key in kind.__annotations__)],
        [one.name for one in named if one.kind is not one.KEYWORD_ONLY],
        [one.name for one in named if one.default is one.empty],
    )
