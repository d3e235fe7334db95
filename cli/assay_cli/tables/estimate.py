"""What a dry run found."""

from collections.abc import Iterator

from rich.console import Console

from assay.domain.conversations import text_of
from assay.v1.runs_pb2 import CallEstimate, Estimate, SamplePrompt, Saving
from assay_cli.tables.figures import counted
from assay_cli.tables.grid import Grid, print_grid, print_notes
from assay_cli.tables.runs import money
from assay_cli.tables.text import safe

_HEADINGS = ("Calls", "Stored", "Reused", "Prompt tokens", "Reply tokens", "Cost")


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
        labels, rows = [safe(name).plain for name, _ in named], [_cells(row) for _, row in named]
        print_grid(console, title, Grid("Model", labels, _HEADINGS, rows))
        console.print()
        console.print(safe(" ".join(_total(estimate))), soft_wrap=True)
    bases = [f"Tokens of {name}: from {row.basis}." for name, row in named if row.calls]
    print_notes(console, [*bases, *estimate.assumptions])


def _print_prompt(prompt: SamplePrompt, console: Console) -> None:
    title = (
        f'Prompt {prompt.language}.{prompt.template}, for {counted(prompt.items, "item")} such as "{prompt.item_id}"'
    )
    _print_text(title, "\n".join(f"[{message.role}]\n{text_of(message)}" for message in prompt.messages), console)


def _print_text(title: str, text: str, console: Console) -> None:
    console.print()
    console.print(safe(title), style="bold", soft_wrap=True)
    for line in text.split("\n"):
        console.print(safe(f"  {line}" if line else ""), soft_wrap=True)


def _cells(row: CallEstimate) -> list[str]:
    counts = (row.calls, row.stored, row.reused, row.prompt_tokens, row.completion_tokens)
    return [*(f"{count:,}" for count in counts), money(row.cost) if row.HasField("cost") else "unknown"]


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
        yield f"Sampling leaves out {'at least ' * saving.stops_early}{counted(saving.calls, 'model call')}{worth}."
    if saving.stops_early:
        yield "The run stops once its goal is met, which only the answers can tell."
