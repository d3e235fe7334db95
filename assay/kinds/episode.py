"""Tasks that the model works on in steps, in an environment that gives the score."""

from collections.abc import Collection, Iterator

from assay.domain.ids import behaviour_of, digest
from assay.domain.json_values import RowError, parse_json
from assay.kinds.base import Kind
from assay.v1.domain_pb2 import Episode, EpisodeSettings, Item

END = "[END]"
USER_PROMPT = f"""You play a person who is talking to an assistant. This is who you are and what you want:

{{instructions}}

You began the conversation with this message:

{{opening}}

Write only your next message, briefly and in the language of your first. Give details when you are asked for them, \
and invent none. Once you have what you wanted, or it is clear that you will not get it, write only {END}"""


class EpisodeKind(Kind):
    name = "episode"
    prompts = {"en": {"episode": "{question}"}}  # noqa: RUF012
    question_columns = ("environment", "user_instructions", "task")
    needs_reference = False
    has_task = True

    def is_implied_by(self, filled: Collection[str]) -> bool:
        return "environment" in filled

    def check(self, item: Item) -> None:
        """It loads no environment: an archive, or episodes played elsewhere, must open without one."""
        if not item.data.get("environment", "").strip():
            raise RowError('the episode has no environment. Name its plugin in an "environment" column.')
        if not isinstance(parse_json(item.data.get("task", "{}")), dict):
            raise RowError('the "task" is not a JSON object. Make it one.')
        if item.turns:
            raise RowError('an episode has no "turns". Give "user_instructions", and a model plays the user.')
        super().check(item)

    def placeholders(self, template_name: str) -> tuple[list[str], list[str]]:
        return ["question"], []

    def values(self, item: Item) -> dict[str, str]:
        return {"question": item.question}


def episode_of(item: Item, settings: EpisodeSettings) -> Episode:
    name = item.data.get("environment", "")
    episode = Episode(environment=name, version=settings.versions.get(name, ""), limits=settings.limits)
    episode.task_json = item.data.get("task", "{}")
    if instructions := item.data.get("user_instructions"):
        episode.user_instructions, episode.opening = instructions, item.question
        episode.user_digest = digest(*behaviour_of(settings.user).values())
    return episode


def episode_changes(old: EpisodeSettings, new: EpisodeSettings) -> Iterator[str]:
    for name, version in old.versions.items():
        if new.versions.get(name, version) != version:
            yield f'the environment "{name}" changed from version {version} to {new.versions[name]}'
    for limit in ("steps", "tokens", "budget"):
        if (before := getattr(old.limits, limit)) != (after := getattr(new.limits, limit)):
            yield f"--episode-{limit} changed from {before or 'none'} to {after or 'none'}"
    if old.HasField("user") and new.HasField("user") and behaviour_of(old.user) != behaviour_of(new.user):
        yield f'the --user-model, which was "{old.user.name}", or its settings changed'
