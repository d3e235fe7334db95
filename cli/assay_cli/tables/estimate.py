"""What a dry run found."""

from collections.abc import Iterator

from rich.console import Console

from assay.domain.conversations import text_of
from assay.domain.money import money
from assay.reporting.tables import figures as f
from assay.reporting.tables.table import Row, Table
from assay.v1.runs_pb2 import CallEstimate, Estimate, SamplePrompt, Saving
from assay_cli.tables.drawing import print_heading, print_line, print_notes, print_table


def print_estimate(estimate: Estimate, console: Console) -> None:
    for prompt in estimate.prompts:
        _print_prompt(prompt, console)
    for row in estimate.models:
        if row.system_prompt:
            _print_text(f"System prompt of {row.name}", row.system_prompt, console)
    named = [(row.name, row) for row in estimate.models] + [(f"{row.name} (judge)", row) for row in estimate.judges]
    if not named:
        console.print("No model would be called.")
    else:
        title = "Calls still needed" + ", at most" * estimate.saving.stops_early
        print_table(console, Table.of(title, ({"Model": name, **_cells(row)} for name, row in named)))
        console.print()
        print_line(console, " ".join(_total(estimate)))
    bases = [f"Tokens of {name}: from {row.basis}." for name, row in named if row.calls]
    print_notes(console, [*bases, *estimate.assumptions])


def _print_prompt(prompt: SamplePrompt, console: Console) -> None:
    title = (
        f'Prompt {prompt.language}.{prompt.template}, for {f.counted(prompt.items, "item")} such as "{prompt.item_id}"'
    )
    _print_text(title, "\n".join(f"[{message.role}]\n{text_of(message)}" for message in prompt.messages), console)
    if prompt.tools:
        tools = "\n".join(f"{tool.name}: {tool.description}\n  {tool.parameters_json}" for tool in prompt.tools)
        _print_text("Its tools, offered through the API", tools, console)


def _print_text(title: str, text: str, console: Console) -> None:
    print_heading(console, title)
    for line in text.split("\n"):
        print_line(console, f"  {line}" if line else "")


def _cells(row: CallEstimate) -> Row:
    return {
        "Calls": f.count(row.calls),
        "Stored": f.count(row.stored),
        "Reused": f.count(row.reused),
        "Prompt tokens": f.count(row.prompt_tokens),
        "Reply tokens": f.count(row.completion_tokens),
        "Cost": f.cost(row.cost) if row.HasField("cost") else "unknown",
    }


def _total(estimate: Estimate) -> Iterator[str]:
    rows = [*estimate.models, *estimate.judges]
    if estimate.HasField("cost"):
        yield f"Estimated cost: {'up to ' * estimate.saving.stops_early}{money(estimate.cost)}."
    else:
        known = sum(row.cost for row in rows)
        unpriced = ", ".join(dict.fromkeys(row.name for row in rows if not row.HasField("cost")))
        yield f"Estimated cost: {f'more than {money(known)}' if known else 'unknown'}."
        yield f"Set input_price and output_price in assay.toml for {unpriced}."
    if estimate.HasField("saving"):
        yield from _saving(estimate.saving)
    if estimate.spent:
        yield f"Spent so far: {money(estimate.spent)}."
    if estimate.HasField("budget"):
        short = estimate.spent + estimate.cost > estimate.budget
        stops = f"{'may' if estimate.saving.stops_early else 'would'} stop the run early"
        yield f"The budget of {money(estimate.budget)} {stops if short else 'should cover it'}."


def _saving(saving: Saving) -> Iterator[str]:
    if saving.calls:
        worth = f", worth about {money(saving.cost)}" if saving.cost else ""
        yield f"Sampling leaves out {'at least ' * saving.stops_early}{f.counted(saving.calls, 'model call')}{worth}."
    if saving.stops_early:
        yield "The run stops once its goal is met, which only the answers can tell."
