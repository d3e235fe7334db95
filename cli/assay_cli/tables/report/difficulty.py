"""Items by how many models got them right."""

from assay.v1.analytics_pb2 import Distribution
from assay_cli.tables.figures import counted
from assay_cli.tables.grid import Grid
from assay_cli.tables.report.page import Page, label_of

_BANDS_IN_SUMMARY = 6


def print_difficulty(page: Page) -> None:
    report, difficulty = page.report, page.report.difficulty
    # With one model, this would only repeat its accuracy.
    if len(report.models) < 2 or not any(difficulty.overall):
        return
    groups = [
        (
            "Shared items" if difficulty.unsampled else "All items",
            Distribution(counts=difficulty.overall, unsettled=difficulty.unsettled),
        )
    ]
    if page.full and len(report.types) > 1:
        groups += [(f"Type {kind}", difficulty.by_type[kind]) for kind in report.types]
    if page.full and len(report.themes) > 1:
        groups += [(f"Theme {label_of(theme)}", difficulty.by_theme[theme]) for theme in report.themes]
    bands = _bands(len(report.models), len(report.models) if page.full else _BANDS_IN_SUMMARY)
    headings = [f"{band[0]}-{band[-1]}" if len(band) > 1 else str(band[0]) for band in bands]
    if difficulty.unsettled:
        headings.append("Unsettled")
    counts = [(*(sum(own.counts[band.start : band.stop]) for band in bands), own.unsettled) for _, own in groups]
    rows, labels = [[f"{n:,}" for n in row[: len(headings)]] for row in counts], [name for name, _ in groups]
    simulated = sum(model.simulated for model in report.models)
    page.print(
        "Difficulty: items by how many models got them right",
        Grid("Models right", labels, headings, rows),
        Grid("Models right", headings, labels, list(zip(*rows, strict=True))),
        legend=f"This counts {counted(simulated, 'simulated model')}." if simulated else "",
    )


def _bands(models: int, most: int) -> list[range]:
    """None, all, and at most `most` bands between them."""
    step = -(-(models - 1) // most)
    return [range(1), *(range(k, min(k + step, models)) for k in range(1, models, step)), range(models, models + 1)]
