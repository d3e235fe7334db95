"""A profile in the terminal."""

from rich.console import Console

from assay.reporting.tables import figures as f
from assay.reporting.tables import profiles
from assay.reporting.tables.scores import range_note
from assay.reporting.tables.table import BLANK, Cell, Row, Table
from assay.v1.profiles_pb2 import ModelProfile, Portfolio, Profile, Weakness
from assay_cli.tables.drawing import in_words, print_heading, print_line, print_notes, print_table

_MOST_MATRICES = 6
_MOST_WEAKNESSES = 3
_CAUSES = {"both": "domain and capability", "neither": "neither shown", "unclear": "cannot be told"}


def print_profile(profile: Profile, console: Console, *, every_matrix: bool = False) -> None:
    print_title("Profile", profile, console)
    notes = list(profile.notes)
    if any(model.overall.settled for model in profile.models):
        whole = every_matrix or len(profile.models) <= _MOST_MATRICES
        if whole and any(model.cells for model in profile.models):
            matrices = [_matrix(profile, model) for model in profile.models]
        else:
            matrices = [
                one for one in (profiles.domains(profile), profiles.capabilities(profile)) if len(one.heads) > 2
            ]
        weaknesses = _weaknesses(profile, None if whole else _MOST_WEAKNESSES)
        for table in (_standing(profile), _stability(profile), *matrices, weaknesses):
            print_table(console, in_words(table, console))
        if not weaknesses:
            print_heading(console, "No weakness stands out from chance.", "")
        if not whole:
            notes.append("--model M shows a model's whole matrix, with intervals, and all of its weaknesses.")
    kept = Table.of("Format compliance", (_format(m) for m in profile.models if m.HasField("format")))
    print_table(console, in_words(kept, console))
    print_notes(console, notes)


def print_title(kind: str, result: Profile | Portfolio, console: Console) -> None:
    if not result.grading:
        print_line(console, f"{kind} of {result.run}, with its suites as the domains", "bold")
        return
    print_line(console, f"{kind} of run {result.run}", "bold")
    print_line(console, ", ".join(filter(None, (f"grading {result.grading}", result.progress.state))))


def _figure(profile: Profile) -> str:
    return "Score" if profile.scored else "Accuracy"


def _standing(profile: Profile) -> Table:
    rows = (
        {
            "Model": f.model(m),
            _figure(profile): f.score(m.overall, interval=True),
            "Anisotropy": f.hundredths.of(m, "anisotropy"),
        }
        for m in profile.models
    )
    notes = [range_note(m.overall for m in profile.models)]
    if any(m.HasField("anisotropy") for m in profile.models):
        notes.append("Anisotropy: how uneven a model is across the domains, beside the others. 0 is even.")
    return Table.of("Standing", rows, notes)


def _stability(profile: Profile) -> Table:
    table = profiles.stability(profile)
    table.notes.append(f"Amplitude: worst rank minus best. Mean amplitude {f.hundredths(profile.mean_rank_amplitude)}.")
    return table


def _matrix(profile: Profile, model: ModelProfile) -> Table:
    cells = {(cell.domain, cell.capability): cell.score for cell in model.cells}
    across = range(len(profile.capabilities))
    scores = [[*(cells.get((row, at)) for at in across), whole] for row, whole in enumerate(model.by_domain)]
    scores.append([*model.by_capability, model.overall])
    # With one capability, its column is the same as that of all.
    heads = [*map(f.type_name, profile.capabilities), *["All"] * (len(across) > 1)]
    rows = (
        [Cell(name), *(f.score(one, interval=True) if one else BLANK for one in own[: len(heads)])]
        for name, own in zip([*map(f.group_name, profile.domains), "All"], scores, strict=True)
    )
    return Table(f"Matrix of {f.model(model)}", ["Domain", *heads], rows, ["In brackets: 95% intervals."])


def _weaknesses(profile: Profile, most: int | None) -> Table:
    def row(model: ModelProfile, weak: Weakness) -> Row:
        parts = (getattr(weak, part) for part in ("domain", "capability") if weak.HasField(part))
        return {
            "Model": f.model(model),
            "Weak in": " / ".join(map(f.group_name, parts)),
            _figure(profile): f.share(weak.score),
            "Expected": f.share(weak.expected),
            "Put down to": _CAUSES.get(weak.cause, weak.cause),
        }

    rows = [row(model, weak) for model in profile.models for weak in model.weaknesses[:most]]
    left_out = sum(len(model.weaknesses) for model in profile.models) - len(rows)
    note = "Expected: from the model's own level, and from how hard any other models find these items."
    return Table.of("Weaknesses", rows, [note, f"{left_out:,} more are not shown." * bool(left_out)])


def _format(model: ModelProfile) -> Row:
    own = model.format
    return {
        "Model": f.model(model),
        "Kept the format": f.share(own.share, own.interval),
        "Replies": f.count(own.checked),
        "Right answers that broke it": f"{f.count(own.correct_but_broken)} of {f.count(own.correct)}",
    }
