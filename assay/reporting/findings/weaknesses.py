"""Where each model falls short of its own level."""

from assay.reporting.findings.phrases import MOST_NAMES, Finding, Models, Phrase, joined, name, note, percent, say
from assay.v1.profiles_pb2 import ModelProfile, Profile, Weakness

_MOST_PLACES = 2
_MANY = 10
_UNTESTABLE = "Weak spots cannot"
_NOTES = ("Weak spots ", "A sample shows only large weak spots")


def weaknesses(profile: Profile, models: Models) -> Finding:
    finding = Finding("weaknesses", say("Weak spots"))
    weak = [model for model in profile.models if model.weaknesses]
    testable = not any(text.startswith(_UNTESTABLE) for text in profile.notes)
    if testable and not weak:
        finding.say(
            "No model falls clearly below its own level in any domain or capability, though a gap could go unseen."
        )
    elif weak:
        finding.lines += [_places(model, models, _MOST_PLACES) for model in weak[:MOST_NAMES]]
        if unlisted := [model.model for model in weak[MOST_NAMES:]]:
            finding.say("Weak spots were also found for {who}.", who=models.some(unlisted))
        if rest := [model.model for model in profile.models if not model.weaknesses]:
            others = say("the other {n} models", n=f"{len(rest):,}")
            who = others if len(rest) > MOST_NAMES else models.some(rest)
            finding.say("No clear weak spot was found for {who}.", who=who)
        if len(profile.models) >= _MANY:
            finding.say(
                "Each model is tested alone, so up to 1 in 20 may be named by chance. This names {named} of {all}.",
                named=f"{len(weak):,}",
                all=f"{len(profile.models):,}",
            )
        finding.say_more(
            '"Expected" follows from the model\'s own level and from how hard the other models find those items, '
            "so a strong model can be weak where it still beats the others."
        )
        cut = (one for place, one in enumerate(weak) if place >= MOST_NAMES or len(one.weaknesses) > _MOST_PLACES)
        finding.more += [_places(model, models, 10) for model in cut]
    finding.lines += [note(text) for text in profile.notes if text.startswith(_NOTES)]
    return finding


def _places(model: ModelProfile, models: Models, most: int) -> Phrase:
    places = [_place(model.model, weakness) for weakness in model.weaknesses[:most]]
    if (more := len(model.weaknesses) - most) > 0:
        places.append(say("and {more} more", more=f"{more:,}"))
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
