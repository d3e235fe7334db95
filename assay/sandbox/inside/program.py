"""The program in a reply: from fenced blocks, a whole function, or the continuation of a prompt."""

import ast
import re
import textwrap
from collections.abc import Collection, Iterator

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)

# A fence that is indented further than the opening one is in a docstring.
_FENCE = re.compile(
    r"^(?P<indent>[ \t]*+)[^\n`]*?(?P<fence>```+|~~~+)[ \t]*(?P<language>[\w+#-]*)[^\n`]*\n(?P<code>.*?)"
    r"(?:^(?:(?P=indent))? {0,3}(?P=fence)|(?<=\S)(?P=fence)[ \t]*$|\Z)",
    re.DOTALL | re.MULTILINE,
)
_TAGS = re.compile(r"^(?:\[/?(?:PYTHON|BEGIN|DONE)\]|</?(?:code|answer|solution)>)$", re.MULTILINE)
_END_OF_TURN = re.compile(r"<[|｜][\w▁]+[|｜]>|</s>|<end_of_turn>|<eos>")
_MOST_REPAIRS = 200


def program_of(reply: str, prompt: str, names: Collection[str]) -> str:
    """What to run after the prompt. `names` are what the tests need, and `prompt` is empty unless it is code."""
    reply = _TAGS.sub("```", reply.replace("\r\n", "\n"))
    fences = [] if parsed(reply) else list(_FENCE.finditer(reply + "\n"))
    # Before the first fence there is code if the prompt opened a block, or if only the examples are fenced.
    outside = reply[: fences[0].start()] if fences else reply
    blocks = [outside, *(found["code"] for found in fences if _is_python(found["language"]))]
    whole = [block for block in blocks if _defines(block, names) and not _is_signature(block)]
    main: list[ast.stmt] = []
    error = None
    for block in whole or blocks:
        try:
            statements = _statements(block, prompt, names, is_only=len(blocks) == 1)
        except SyntaxError as fault:
            error = fault if whole or not main else None
        else:
            if whole or not set(names).isdisjoint(_bound([one for one in statements if not is_stub(one)])):
                main, error = main + statements, None
    if error:
        raise error
    rest = [tree.body for block in blocks if block not in whole and (tree := parsed(_dedented(block)))]
    body = _needed_by(main, [one for statements in rest for one in statements], names) + main
    return ast.unparse(ast.Module(list(_without_examples(body, names)), []))


def parsed(source: str) -> ast.Module | None:
    try:
        return _module(source)
    except SyntaxError:
        return None


def is_stub(node: ast.stmt) -> bool:
    """A function with no body yet, or a class that has one."""
    if isinstance(node, ast.ClassDef):
        return any(map(is_stub, node.body))
    return isinstance(node, DEFINITIONS) and all(
        isinstance(one, ast.Pass) or (isinstance(one, ast.Expr) and isinstance(one.value, ast.Constant))
        for one in node.body
    )


def _module(source: str) -> ast.Module:
    tree = ast.parse(source, "reply")
    # Only the compiler objects to a `return` outside a function.
    compile(ast.Module([one for one in tree.body if not _is_future(one)], []), "reply", "exec")
    return tree


def _is_future(node: ast.stmt) -> bool:
    return isinstance(node, ast.ImportFrom) and node.module == "__future__"


def _is_python(language: str) -> bool:
    return language.lower() in ("", "python", "python3", "py", "py3")


def _defines(text: str, names: Collection[str]) -> bool:
    return any(re.search(rf"(?m)^[ \t]*(?:async def|def|class) +{name}\b|^{name} *=", text) for name in names)


def _dedented(block: str) -> str:
    """`textwrap` also empties lines of spaces, which may be in a string."""
    return textwrap.dedent(block) if block.lstrip("\n")[:1].isspace() else block


def _is_signature(block: str) -> bool:
    tree = parsed(_dedented(block).rstrip() + " pass")
    return bool(tree and len(tree.body) == 1 and is_stub(tree.body[0]))


def _statements(block: str, prompt: str, names: Collection[str], *, is_only: bool) -> list[ast.stmt]:
    indented, alone = block.lstrip("\n")[:1].isspace(), parsed(_dedented(block))
    defines = _defines(block, names)
    if alone and defines:
        return alone.body
    may_be_body = indented or (not defines and (is_only or re.search(r"(?m)^\s*(?:return|yield)\b", block)))
    if prompt and may_be_body and (tree := _continued(block, prompt, names)):
        return tree.body
    if prompt and indented and not (alone or defines):
        return _repaired(f"{prompt.rstrip()}\n{block}", names).body
    return (alone or _repaired(_dedented(block).lstrip(), names)).body


def _needed_by(main: list[ast.stmt], rest: list[ast.stmt], names: Collection[str]) -> list[ast.stmt]:
    """The imports, helpers and constants that the code takes from other blocks."""
    rest = [one for one in rest if isinstance(one, (*DEFINITIONS, *IMPORTS, ast.Assign, ast.AnnAssign)) or _filled(one)]
    kept: list[ast.stmt] = []
    while True:
        needed = {"*", *names}.union(*(_globals(one) for one in main + kept)) - set(_bound(main))
        more = [one for one in rest if one in kept or not needed.isdisjoint(_filled(one) or _bound([one]))]
        if more == kept:
            return kept
        kept = more


def _filled(statement: ast.stmt) -> set[str]:
    """The tables that a loop or a line fills, as in `table[n] = 1` and `table.append(1)`."""
    tables = []
    for one in () if isinstance(statement, DEFINITIONS) else ast.walk(statement):
        if (isinstance(one, ast.Subscript) and isinstance(one.ctx, ast.Store)) or (
            isinstance(one, ast.Attribute) and one.attr in ("append", "extend", "add", "update")
        ):
            tables.append(one.value)
    return {name for table in tables for name in _names(table, ast.Load)}


def _continued(text: str, prompt: str, names: Collection[str]) -> ast.Module | None:
    """Servers and spreadsheets trim the first line's indent, and chat models leave out every line's."""
    head, text = prompt.rstrip() + "\n", text.lstrip("\n")
    last = head.splitlines()[-1]
    indent = last[: len(last) - len(last.lstrip())] + "    " * last.endswith(":")
    sources = [prompt + text, head + text, head + indent + text.lstrip(), head + textwrap.indent(text, indent)]
    if step := text[: len(text) - len(text.lstrip(" \t"))]:
        # The body is indented with tabs or two spaces, and the docstring with four.
        sources.insert(2, head + re.sub(f"(?m)^{step}", indent, text))
    for source in sources:
        try:
            tree = _repaired(source, names, keeping="return")
        except SyntaxError:
            continue
        own = next((one for one in tree.body if (one.end_lineno or 0) >= head.count("\n")), None)
        if own and not is_stub(own) and re.search(r"\b(?:return|yield|raise)\b|[(=]", text):
            return tree
    return None


def _repaired(source: str, names: Collection[str], keeping: str = "") -> ast.Module:
    """Without the unindented passages that are not Python, such as prose, or a further function that was cut off."""
    for _ in range(_MOST_REPAIRS):
        try:
            return _module(source)
        except SyntaxError as error:
            lines = source.split("\n")
            at = min(error.lineno or 1, len(lines)) - 1
            if token := _END_OF_TURN.search(lines[at]):
                source = "\n".join([*lines[:at], lines[at][: token.start()]])
                continue
            starts = [number for number, line in enumerate(lines) if re.match(r"[^\s)\]}]", line)]
            start = max((number for number in starts if number <= at), default=0)
            end = min((number for number in starts if number > at), default=len(lines))
            passage = "\n".join(lines[start:end])
            if _defines(passage, names) or (keeping and error.msg.startswith(f"'{keeping}'")):
                raise
            source = "\n".join(lines[:start] + lines[end:])
    return _module(source)


def _bound(statements: list[ast.stmt]) -> Iterator[str]:
    for one in statements:
        if isinstance(one, DEFINITIONS):
            yield one.name
        elif isinstance(one, IMPORTS):
            yield from (alias.asname or alias.name.partition(".")[0] for alias in one.names)
        else:
            yield from _names(one, ast.Store)


def _names(node: ast.AST, use: type[ast.expr_context]) -> set[str]:
    return {one.id for one in ast.walk(node) if isinstance(one, ast.Name) and isinstance(one.ctx, use)}


def _globals(statement: ast.stmt) -> set[str]:
    parameters = {one.arg for one in ast.walk(statement) if isinstance(one, ast.arg)}
    return _names(statement, ast.Load) - _names(statement, ast.Store) - parameters


def _without_examples(body: list[ast.stmt], names: Collection[str]) -> Iterator[ast.stmt]:
    """A model's own trials of its function may be wrong, slow or wait for input, and are not what was asked for."""
    written = [one for one in body if isinstance(one, DEFINITIONS) and not is_stub(one)]
    defined, needed = {one.name for one in written}, set(names).union(*map(_globals, written))
    tried = {*names, "input", "unittest", "pytest"}
    yield from filter(_is_future, body)
    for one in body:
        bound, used = set(_bound([one])), _globals(one) if isinstance(one, DEFINITIONS) else _names(one, ast.Load)
        tries = not tried.isdisjoint(used) or any(getattr(part, "attr", "") == "stdin" for part in ast.walk(one))
        if isinstance(one, DEFINITIONS):
            skipped = is_stub(one) and one.name in defined
        elif isinstance(one, IMPORTS):
            # As in `from solution import add`.
            skipped = _is_future(one) or bool(bound & defined & set(names))
        elif isinstance(one, ast.Assign) and isinstance(one.targets[0], ast.Attribute):
            skipped = tries and not _names(one.targets[0], ast.Load) <= defined
        else:
            skipped = (tries and not bound & needed) or _is_prose(one)
        if tries and (skipped or isinstance(one, DEFINITIONS)):
            tried |= bound
        if not skipped:
            yield one


def _is_prose(statement: ast.stmt) -> bool:
    """Lines such as "Done" and "Note: recursive" happen to be Python."""
    is_word = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Name)
    return is_word or (isinstance(statement, ast.AnnAssign) and not statement.value)
