"""Where each model falls short of its own level."""

from assay.reporting.findings.phrases import MOST_NAMES, Finding, Models, Phrase, joined, name, note, percent, say
from assay.v1.profiles_pb2 import ModelProfile, Profile, Weakness

_MOST_PLACES = 2
_MANY = 10
_UNTESTABLE = "Weak spots cannot"
_NOTES = ("Weak spots ", "A sample shows only large weak spots")


def weaknesses(profile: Profile, models: Models) -> Finding:
    finding = Finding("weaknesses", say("Weak spots", "薄弱之处"))
    weak = [model for model in profile.models if model.weaknesses]
    testable = not any(text.startswith(_UNTESTABLE) for text in profile.notes)
    if testable and not weak:
        finding.add(
            "No model falls clearly below its own level in any domain or capability, though a gap could go unseen.",
            "未发现任何模型在某个领域或能力上显著低于自身水平，但这不能排除薄弱之处的存在。",
        )
    elif weak:
        finding.lines += [_places(model, models, _MOST_PLACES) for model in weak[:MOST_NAMES]]
        if unlisted := [model.model for model in weak[MOST_NAMES:]]:
            finding.add("Weak spots were also found for {who}.", "{who} 也有薄弱之处。", who=models.some(unlisted))
        if rest := [model.model for model in profile.models if not model.weaknesses]:
            others = say("the other {n} models", "其余 {n} 个模型", n=f"{len(rest):,}")
            who = others if len(rest) > MOST_NAMES else models.some(rest)
            finding.add("No clear weak spot was found for {who}.", "未发现 {who} 有明显的薄弱之处。", who=who)
        if len(profile.models) >= _MANY:
            finding.add(
                "Each model is tested alone, so up to 1 in 20 may be named by chance. This names {named} of {all}.",
                "每个模型单独检验，因此至多约有二十分之一会被偶然列出。{all} 个模型中列出了 {named} 个。",
                named=f"{len(weak):,}",
                all=f"{len(profile.models):,}",
            )
        finding.add_more(
            '"Expected" follows from the model\'s own level and from how hard the other models find those items, '
            "so a strong model can be weak where it still beats the others.",
            "“预期”由该模型的整体水平和其他模型在这些题目上的表现推算，因此强模型的薄弱之处仍可能高于其他模型。",
        )
        cut = (one for place, one in enumerate(weak) if place >= MOST_NAMES or len(one.weaknesses) > _MOST_PLACES)
        finding.more += [_places(model, models, 10) for model in cut]
    finding.lines += [note(text) for text in profile.notes if text.startswith(_NOTES)]
    return finding


def _places(model: ModelProfile, models: Models, most: int) -> Phrase:
    places = [_place(model.model, weakness) for weakness in model.weaknesses[:most]]
    if (more := len(model.weaknesses) - most) > 0:
        places.append(say("and {more} more", "另有 {more} 处", more=f"{more:,}"))
    return say(
        "{who} is weak in {places}.",
        "{who} 的薄弱之处：{places}。",
        who=models.one(model.model),
        places=joined(places, ", ", "；"),
    )


def _place(model: str, weakness: Weakness) -> Phrase:
    where = {kind: getattr(weakness, kind) for kind in ("domain", "capability") if weakness.HasField(kind)}
    named = joined([name(text, kind) for kind, text in where.items()], " × ", " × ")
    return say(
        "{where} ({accuracy}, where {expected} was expected)",
        "{where}（{accuracy}，预期 {expected}）",
        where=named.to("answers", model=model, **{f"tag.{kind}": text for kind, text in where.items()}),
        accuracy=percent(weakness.accuracy),
        expected=percent(weakness.expected),
    )
