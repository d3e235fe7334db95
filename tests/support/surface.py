"""The names that user docs show, beside the protos: commands, options, Python names, settings and config keys.

`shown` records them for a release, and `breaks` holds the present code to that record. Other names are free to change.
"""

import inspect
import pkgutil
import re
from pathlib import Path
from typing import get_args, get_type_hints

import typer
from pydantic import BaseModel

from assay.models.config import Config
from assay.settings import Settings
from assay_analytics.web.calls import endpoints
from tests.support.cli import app

CHECKOUT = Path(__file__).resolve().parents[2]


def user_docs():
    """README.md, docs/ and examples/, but for the page that describes the code to those who change it."""
    files = [CHECKOUT / "README.md", *CHECKOUT.glob("docs/**/*.md"), *CHECKOUT.glob("examples/**/*")]
    texts = (file for file in files if file.suffix in (".md", ".py", ".toml") and "node_modules" not in file.parts)
    return "\n\n".join(file.read_text() for file in sorted(texts) if file.name != "architecture.md")


def shown(docs):
    """Each name that the docs show, with the keywords or options that they show for it."""
    flags = set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", docs))
    # A word counts where it is code: `word`, word=…, `[word]` or {word}. Python takes a command's options as keywords.
    words = set(re.findall(r"[`\[.{(](\w+)(?=[`\].},)])", docs)) | set(re.findall(r"(\w+) ?=", docs))
    words |= flags | {flag[2:].replace("-", "_") for flag in flags} | set(re.findall(r"ASSAY_[A-Z_]+", docs))
    words |= set(re.findall(r'entry-points\."([\w.]+)"', docs)) | set(re.findall(r"api/(\w+)", docs))

    entries = {name: entry for name, entry in _built_in().items() if not name.startswith("assay ") or name in docs}
    # "Other methods are named after their commands."
    commands = {name.split()[1].replace("-", "_") for name in entries if name.startswith("assay ")}
    for name in sorted(_python_names(docs) | {f"assay.Client.{command}" for command in commands}):
        if entry := _python(name):
            entries[name] = entry
    return {name: _only(words, entry) for name, entry in entries.items()}


def breaks(released):
    """Why a program that follows the docs of a release could fail today."""
    built_in = _built_in()
    for name, old in released.items():
        if (new := built_in.get(name) or _python(name)) is None:
            yield f"{name} is gone"
            continue
        yield from (f"{name} no longer takes {one}" for one in old["takes"] if one not in new["takes"])
        yield from (f"{name} now needs {one}" for one in new["needs"] if one not in old["needs"])
        if new["needs_in_order"] > old["needs_in_order"]:
            yield f"{name} needs more arguments"
        if len(new["in_order"]) < len(old["in_order"]):
            yield f"{name} takes fewer arguments"
        elif any(then not in (None, now) for then, now in zip(old["in_order"], new["in_order"], strict=False)):
            yield f"{name} takes its arguments in another order"


def _entry(takes=(), needs=(), in_order=(), needs_in_order=0):
    """What is given by name, and what by position. None stands for a position whose name is free to change."""
    return {"takes": sorted(takes), "needs": sorted(needs), "in_order": [*in_order], "needs_in_order": needs_in_order}


def _only(words, entry):
    in_order = [name if name in words else None for name in entry["in_order"]]
    # An optional argument at the end that the docs never name is free to go. A command's have no names to go by.
    while len(in_order) > entry["needs_in_order"] and not in_order[-1] and entry["in_order"][len(in_order) - 1]:
        in_order.pop()
    return entry | {"takes": [name for name in entry["takes"] if name in words], "in_order": in_order}


def _built_in():
    files = (file for folder in ("assay", "cli", "services") for file in CHECKOUT.glob(f"{folder}/**/*.py"))
    source = "".join(file.read_text() for file in files)
    variables = {f"ASSAY_{name.upper()}" for name in Settings.model_fields}
    return {
        **dict(_commands("assay", typer.main.get_command(app))),
        **dict(_tables("config file", Config)),
        "environment": _entry(variables | set(re.findall(r'"(ASSAY_[A-Z_]+)"', source))),
        "entry-point groups": _entry(set(re.findall(r'(?:GROUP = |group=)"(assay\.\w+)"', source))),
        "POST api/": _entry(endpoints()),
    }


def _commands(name, command):
    options = [one for one in command.params if one.param_type_name == "option"]
    arguments = [one for one in command.params if one not in options]
    flags = [flag for one in options for flag in (*one.opts, *one.secondary_opts)]
    needs = [one.opts[0] for one in options if one.required]
    yield name, _entry(flags, needs, [None] * len(arguments), sum(one.required for one in arguments))
    for word, inner in getattr(command, "commands", {}).items():
        yield from _commands(f"{name} {word}", inner)


def _tables(name, model):
    fields = {field.alias or key: field for key, field in model.model_fields.items()}
    yield name, _entry(fields, [key for key, field in fields.items() if field.is_required()])
    for key, field in fields.items():
        for kind in (field.annotation, *get_args(field.annotation)):
            if inspect.isclass(kind) and issubclass(kind, BaseModel):
                yield from _tables(f"{name}, {key}", kind)


def _python_names(docs):
    """Dotted names that the docs may mean. Some are no Python names at all, such as `assay.toml`."""
    names = set(re.findall(r"\bassay(?:\.\w+)+", docs))
    names |= {f"assay.Client.{method}" for method in re.findall(r"\b[cC]lient\.(\w+)", docs)}
    for module, imported in re.findall(r"from (assay[\w.]*) import (.+)", docs):
        names |= {f"{module}.{name}" for name in re.findall(r"\w+", imported)}
    # As in "`write_review` and `apply_review` in `assay.authoring.review`", or "`assay.Client`, with `share`".
    for paragraph in docs.split("\n\n"):
        owners = re.findall(r"`(assay(?:\.\w+)+)[`(]", paragraph) + ["assay.Client"] * ("`client." in paragraph)
        names |= {f"{owner}.{name}" for owner in owners for name in re.findall(r"`(\w+)[`(]", paragraph)}
    # `assay.judges` is an entry-point group, whether or not a module has the same name.
    groups = tuple(re.findall(r'entry-points\."([\w.]+)"', docs))
    return {name for name in names if not name.startswith(groups) and not re.search(r"\._", name)}


def _python(name):
    try:
        found = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError):
        return None
    if not (inspect.isfunction(found) or inspect.isfunction(getattr(found, "__init__", None))):
        return _entry()
    parameters = [one for one in inspect.signature(found).parameters.values() if one.name != "self"]
    in_order = [one for one in parameters if one.kind in (one.POSITIONAL_ONLY, one.POSITIONAL_OR_KEYWORD)]
    keywords = [one for one in parameters if one.kind is one.KEYWORD_ONLY]
    # The keys of `**options: Unpack[RunOptions]`.
    unpacked = [kind for one in parameters if one.kind is one.VAR_KEYWORD for kind in get_args(one.annotation)]
    return _entry(
        [*(one.name for one in in_order + keywords), *(key for kind in unpacked for key in get_type_hints(kind))],
        [one.name for one in keywords if one.default is one.empty],
        [one.name for one in in_order],
        sum(one.default is one.empty for one in in_order),
    )
