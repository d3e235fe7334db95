"""The one screen that ends a run: the ranking, the findings, and what to try next."""

import io
from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.text import Text

from assay.reporting.findings import find
from assay.reporting.findings.phrases import Finding, Part
from assay.reporting.results import keep_models
from assay.reporting.tables import figures as f
from assay.reporting.tables import instructions, scores
from assay.reporting.tables.published import careful_score
from assay.reporting.tables.repeats import repeats
from assay.reporting.tables.table import Table
from assay.reporting.tables.wording import BOUNDS, RANKS
from assay.rpc.methods import Call
from assay.v1.analytics_pb2 import Report
from assay.v1.profiles_pb2 import GetPortfolioRequest, GetProfileRequest, Portfolio, Profile
from assay_cli.tables.drawing import fits, in_words, print_line, print_table, unfolded
from assay_cli.tables.report import print_exports, print_title
from assay_cli.tables.text import safe

_LINES, _COLUMNS, _MARGIN = 41, 100, 12
_MODELS_SHOWN = (20, 15, 10, 8, 6, 3)


def findings_of(call: Call, report: Report) -> list[Finding]:
    profile, portfolio = Profile(), Portfolio()
    models = [model.model for model in report.models]
    if any(model.settled for model in report.models):
        profile = call("GetProfile", GetProfileRequest(run=report.run, grading=report.grading, models=models)).profile
        if len(models) > 1:
            portfolio = call("GetPortfolio", GetPortfolioRequest(run=report.run, grading=report.grading)).portfolio
            for named in (portfolio.models, portfolio.frontier):
                keep_models(named, models)
    return find(call, report, profile, portfolio)


def print_screen(
    report: Report, console: Console, found: Sequence[Finding] = (), steps: Sequence[tuple[str, str]] = ()
) -> None:
    """With as many of the models as leave room for the rest. Each step is a purpose and its command."""
    console = unfolded(console)
    if report.benchmark.keyless:
        print_title(report, console)
        print_exports(report, console)
        return
    tables = [
        _fitted(table, console) for table in _tables(report, console) if table and any(m.total for m in report.models)
    ]

    def draw(on: Console, most: int) -> None:
        print_title(report, on)
        for table in tables:
            more = len(table.rows) - most
            note = f"And {f.counted(more, 'more model')}." * (more > 0)
            print_table(on, Table(table.title, table.heads, table.rows[:most], [note]))
        on.print()
        _print_findings(found, on)
        for at, (purpose, command) in enumerate(steps):
            on.print(end="\n" * (not at))
            print_line(on, f"{purpose}: {command}", "" if at else "bold")

    def height(most: int) -> int:
        draw(Console(file=(page := io.StringIO()), width=min(console.width, _COLUMNS)), most)
        return page.getvalue().count("\n")

    *longer, shortest = _MODELS_SHOWN
    few = len(report.models) <= longer[-1]
    draw(console, next((most for most in longer if few or height(most) <= _LINES), shortest))


def _tables(report: Report, console: Console) -> Iterator[Table]:
    yield _ranking(report, console)
    if any(model.settled for model in report.models):
        yield in_words(instructions.followed(report).brief(), console)
        words = {"k": "Tries", "pass@k": "Any right (pass@k)", "All k pass": "All right", "Majority": "Majority vote"}
        table = repeats(report, most_rows=0)
        heads = [words.get(head, head) for head in table.heads]
        yield in_words(Table(table.title, heads, table.rows, minor=heads).brief(), console)


def _ranking(report: Report, console: Console) -> Table:
    table = in_words(scores.leaderboard(report), console)
    if all(model.settled == model.total for model in report.models):
        table = table.brief(without=[scores.SETTLED])
    names: dict[str, str] = {}
    if f.scored(report.models):
        names = {scores.SCORE: "Score by points", scores.ACCURACY: "Fully correct"}
    if report.rule:
        names[table.title] = "Published rule"
    if any(model.HasField("careful") for model in report.models):
        table.heads.append("Assay's grading")
        for row, model in zip(table.rows, report.models, strict=True):
            row.append(careful_score(model))
    table.heads = [names.get(head, head) for head in table.heads]
    estimated = report.sampling.calls < report.sampling.full_calls or any(model.unreached for model in report.models)
    table.title = ("Ranking" if len(report.models) > 1 else "Result") + ", estimated from a sample" * estimated
    return table.brief(without=[scores.CHANCE, scores.ANSWERS])


def _fitted(table: Table, console: Console) -> Table:
    """Columns give way until it is in one piece. What marks a score or a rank as provisional never does."""
    spare = ["Labels", RANKS, scores.INTERVAL]
    shorter = [table.brief(without=spare[:gone]) for gone in range(len(spare) + 1)]
    return next((one for one in shorter if fits(console, one)), table)


def _print_findings(found: Sequence[Finding], console: Console) -> None:
    for finding in found:
        title = _text(finding.title.en)
        text = " ".join(_text(one.en) for one in (finding.lines if finding.gist is None else finding.gist))
        for at, line in enumerate(safe(text).wrap(console, max(20, console.width - _MARGIN)) if text else ()):
            console.print(Text.assemble((("" if at else title).ljust(_MARGIN), "bold"), line.plain.rstrip()))


def _text(parts: Sequence[Part]) -> str:
    def written(part: Part) -> str:
        if "name" in part:
            return f.type_name(part["name"]) if part["kind"] == "capability" else f.group_name(part["name"])
        if "note" in part:
            return str(part["note"])
        return BOUNDS.sub(r"(95% interval \1 to \2)", part["text"]).replace("†", " (simulated)")

    return "".join(map(written, parts))
