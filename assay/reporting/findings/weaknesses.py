"""Where each model falls short of its own level."""

from collections.abc import Sequence

from assay.messages import Topic, msg
from assay.messages.wire import notes_about
from assay.reporting.findings.phrases import (
    MOST_NAMES,
    Finding,
    Models,
    Phrase,
    folded,
    joined,
    name,
    note,
    percent,
    say,
)
from assay.v1.profiles_pb2 import ModelProfile, Profile, Weakness

_MOST_PLACES = 2
_MANY = 10


def weaknesses(profile: Profile, models: Models) -> Finding:
    finding = Finding("weaknesses", say("Weak spots"), gist=[])
    if len(profile.domains) == len(profile.capabilities) == 1:
        return finding
    weak = [model for model in profile.models if model.weaknesses]
    clear = [model for model in profile.models if model.checked_cells and not model.weaknesses]
    unchecked = [model.model for model in profile.models if not model.checked_cells and not model.weaknesses]
    if not weak and not clear:
        finding.say("No domain or capability could be checked for weak spots.")
    elif not weak and not any(model.unchecked_cells for model in profile.models):
        finding.say(
            "No model falls clearly below its own level in any domain or capability, though a gap could go unseen."
        )
    elif not weak:
        _none_found(finding, clear, models)
    else:
        finding.lines += [_places(model, models) for model in weak[:MOST_NAMES]]
        if unlisted := [model.model for model in weak[MOST_NAMES:]]:
            finding.say("Weak spots were also found for {who}.", who=models.some(unlisted))
        if clear:
            _none_found(finding, clear, models)
        if len(profile.models) >= _MANY:
            finding.say(
                "Each model is tested alone, so up to 1 in 20 may be named by chance. This names {named} of {all}.",
                named=f"{len(weak):,}",
                all=f"{len(profile.models):,}",
            )
        finding.gist = finding.lines[:1] + finding.lines[-1:] * (len(profile.models) >= _MANY)
        finding.say_more(
            '"Expected" follows from the model\'s own level and from how hard the other models find those items, '
            "so a strong model can be weak where it still beats the others."
        )
        finding.more += [_places(model, models) for model in weak[MOST_NAMES:]]
    if unchecked and (weak or clear):
        finding.say("Nothing could be checked for {who}.", who=models.some(unchecked))
    finding.lines += map(note, notes_about(Topic.WEAK_SPOTS, profile))
    return finding


def _none_found(finding: Finding, clear: Sequence[ModelProfile], models: Models) -> None:
    who = models.some([model.model for model in clear])
    checked, unchecked = sum(one.checked_cells for one in clear), sum(one.unchecked_cells for one in clear)
    if not unchecked:
        finding.say("No clear weak spot was found for {who}.", who=who)
        return
    finding.say(
        "No clear weak spot was found for {who}, but only {checked} of {cells} domain × capability cells could be "
        "checked.",
        who=who,
        checked=f"{checked:,}",
        cells=f"{checked + unchecked:,}",
    )


def _places(model: ModelProfile, models: Models) -> Phrase:
    places = [_place(model.model, weakness) for weakness in model.weaknesses]
    if (more := len(places) - _MOST_PLACES) > 0:
        places[_MOST_PLACES:] = [folded(msg("and {more} more", more=f"{more:,}"), joined(places[_MOST_PLACES:]))]
    return say("{who} is weak in {places}.", who=models.one(model.model), places=joined(places))


def _place(model: str, weakness: Weakness) -> Phrase:
    where = {kind: getattr(weakness, kind) for kind in ("domain", "capability") if weakness.HasField(kind)}
    named = joined([name(text, kind) for kind, text in where.items()], " × ")
    return say(
        "{where} ({accuracy}, where {expected} was expected)",
        where=named.to("answers", model=model, **{f"tag.{kind}": text for kind, text in where.items()}),
        accuracy=percent(weakness.score),
        expected=percent(weakness.expected),
    )
