"""What a `code` item's tests are, and what they need from a reply. Nothing is run here."""

import ast
import builtins
import symtable
import sys
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from assay.domain.json_values import RowError

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_LONGEST_NAME = 300


class Suite(NamedTuple):
    source: str
    """The tests as a program, with each inside `with __test__(number):`."""
    tests: list[str]
    prompt: str
    """The question if it is code to be continued, or else empty."""
    names: list[str]
    """What the reply must define."""
    others: list[str]
    """Other names that the tests use and do not define."""
    imports: list[str]
    """The packages that the tests, the prompt or the item's own solution import."""


@lru_cache(maxsize=1024)
def suite_of(question: str, test: str, entry_point: str, solution: str) -> Suite:
    tree, entry = _parse(test, "test"), _parse(entry_point, "entry_point")
    # What stands under `if __name__ == "__main__"` would not run.
    tree.body = [inner for one in tree.body for inner in _unguarded(one)]
    functions = {one.name: one for one in tree.body if isinstance(one, ast.FunctionDef)}
    called, tests = _used(tree), list[str]()
    _mark(tree.body, tests)
    for name, function in functions.items():
        is_check = name == "check" and len(function.args.args) == 1
        if is_check and name not in called and not entry_point:
            raise RowError('the test has `check(candidate)`. Name the function to check in an "entry_point" column.')
        if is_check or (name.startswith("test") and not function.args.args):
            before = len(tests)
            _mark(function.body, tests)
            if name not in called:
                call = _parse(f"{name}({entry_point if is_check else ''})", "entry_point").body
                # Its asserts may all be in a helper.
                tests_more = len(tests) == before and any(isinstance(one, ast.Call) for one in ast.walk(function))
                tree.body += [_marked(call[0], tests)] if tests_more else call
    if not tests or any(isinstance(one, ast.ClassDef) and "TestCase" in ast.unparse(one) for one in tree.body):
        raise RowError("the test has no `assert` that would run. Write asserts, alone or in `def check(candidate):`.")
    source = ast.unparse(ast.fix_missing_locations(tree))
    prompt, key = _code(question) or _code(question.rstrip() + " pass"), _code(solution) or _code(question + solution)
    if not (prompt and _defined(prompt)):
        prompt = None
    free = _free(source)
    names = _used(entry) or _asked_for(tree, free, prompt, key)
    if not names or not names <= free:
        raise RowError('the tests do not call a function of the reply. Check them, and the name in "entry_point".')
    others = sorted(free - names - set(dir(builtins)))
    imports = sorted({name for one in (tree, prompt, key) if one for name in _imports(one)} - sys.stdlib_module_names)
    return Suite(source, tests, question if prompt else "", sorted(names), others, imports)


def _parse(source: str, column: str) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(source, column, "exec", dont_inherit=True)
            return ast.parse(source, column)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise RowError(f'the "{column}" is not Python: {error}. Correct it.') from None


def _code(text: str) -> ast.Module | None:
    with suppress(RowError):
        return _parse(text, "text")
    return None


def _unguarded(statement: ast.stmt) -> list[ast.stmt]:
    return statement.body if isinstance(statement, ast.If) and "__name__" in _used(statement.test) else [statement]


def _mark(body: list[ast.stmt], tests: list[str]) -> None:
    """A loop with asserts in it is one test, and `assert True` is none."""
    for place, statement in enumerate(body):
        asserts = [one.test for one in ast.walk(statement) if isinstance(one, ast.Assert)]
        checks = any(not (isinstance(one, ast.Constant) and one.value) for one in asserts)
        if checks and not isinstance(statement, _DEFINITIONS):
            body[place] = _marked(statement, tests)


def _marked(statement: ast.stmt, tests: list[str]) -> ast.stmt:
    name = ast.unparse(ast.Assert(statement.test) if isinstance(statement, ast.Assert) else statement)
    tests.append(name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…")
    return ast.With([ast.withitem(ast.Call(ast.Name("__test__"), [ast.Constant(len(tests) - 1)], []))], [statement])


def _used(tree: ast.AST) -> set[str]:
    return {one.id for one in ast.walk(tree) if isinstance(one, ast.Name)}


def _defined(tree: ast.Module | None) -> set[str]:
    return {one.name for one in tree.body if isinstance(one, _DEFINITIONS)} if tree else set()


def _free(source: str) -> set[str]:
    tables = [top := symtable.symtable(source, "test", "exec")]
    for table in tables:
        tables += table.get_children()
    used = {one.get_name() for table in tables for one in table.get_symbols() if one.is_global()}
    own = {one.get_name() for one in top.get_symbols() if one.is_assigned() or one.is_imported()}
    return {name for name in used - own if not name.startswith("__")}


def _asked_for(tree: ast.Module, free: set[str], prompt: ast.Module | None, key: ast.Module | None) -> set[str]:
    if prompt and (last := {getattr(prompt.body[-1], "name", "")} & free):
        return last
    calls = {one.func.id for one in ast.walk(tree) if isinstance(one, ast.Call) and isinstance(one.func, ast.Name)}
    calls &= free
    # A task may ask for a function with a built-in's name, such as `sum`.
    return calls - set(dir(builtins)) or _defined(key) & free or (calls if len(calls) == 1 else set())


def _imports(tree: ast.Module) -> Iterator[str]:
    for one in ast.walk(tree):
        if isinstance(one, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in one.names)
        elif isinstance(one, ast.ImportFrom) and one.module:
            yield one.module.partition(".")[0]
