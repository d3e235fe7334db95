"""Checks an archive as it arrives. Its checksum proves only that it is as somebody wrote it."""

import json
import math
from collections.abc import Iterable, Iterator, Sized

from google.protobuf.unknown_fields import UnknownFieldSet

from assay.archives import FORMAT, MAX_PART_RECORDS, too_new
from assay.domain.ids import MAX_ITEMS, MAX_REPEATS
from assay.domain.names import MAX_NAME, check_name
from assay.domain.vocabulary import LABELS, DecidedBy, Outcome, Policy, RunState
from assay.errors import InputError, LimitError
from assay.judges import JudgeKind
from assay.kinds import kinds
from assay.prompts.custom import MAX_CHARACTERS, check_custom
from assay.prompts.templates import LANGUAGES
from assay.store.spending import Payee
from assay.v1 import archive_pb2 as pb
from assay.v1.domain_pb2 import Judge, Verdict
from assay_analytics.caller import Limits
from assay_analytics.control.submission.pictures import ReceivedPictures
from assay_analytics.control.submission.run_settings import MAX_EXAMPLES, MAX_SHOTS
from assay_analytics.control.submission.suites import check_suite
from assay_analytics.control.submission.upload import check_item
from assay_analytics.control.upkeep.sanitising import endpoints_of

MAX_MODELS = MAX_GRADINGS = 10_000

_LATEST = 2.0**33
"""A time, in seconds, that every calendar can still show."""
_MOST = 2**53
_OUTCOMES, _DECIDERS = frozenset(Outcome), frozenset(("", *DecidedBy))


def require(sound: object, otherwise: str) -> None:
    if not sound:
        raise InputError(f"The archive {otherwise}, so Assay did not write it. Nothing was stored.")


def check_settings(run: pb.ArchivedRun) -> None:
    if run.format > FORMAT:
        raise InputError(f"Nothing was stored: {too_new(run.format)} where the run is to be restored.")
    require(run.format, "does not begin with a run")
    require(0 <= run.created < _LATEST, "has an impossible date")
    require(run.progress.state in set(RunState), "has an unknown state")
    require(_amounts(run.progress.spent, run.progress.budget, run.asking.budget), "has an impossible amount")
    require(max(run.primary_grading, run.latest_grading) < len(run.gradings), "lacks its primary or latest grading")
    _check_names("model", [model.name for model in run.models], MAX_MODELS)
    _check_names("grading", [grading.name for grading in run.gradings], MAX_GRADINGS)
    for model in run.models:
        require(not model.HasField("endpoint") or model.endpoint.name == model.name, "has a model with two names")
    called = [run.asking.episodes.user, *(model.endpoint for model in run.models)]
    for prices in (endpoint.prices for endpoint in called):
        require(_amounts(prices.input, prices.output, prices.cached_input), "has an impossible price")
    for grading in run.gradings:
        _check_judge(grading.judge)
    judges = [one for grading in run.gradings for one in endpoints_of(grading.judge)]
    for one in (*judges, *called):
        require(_is_object(one.body_json) and _is_object(one.options_json), "has a model with impossible settings")
    asking = run.asking
    sound = asking.repeats <= MAX_REPEATS and asking.shots <= MAX_SHOTS and len(asking.examples) <= MAX_EXAMPLES
    require(sound, "has too many repeats or examples")
    for example in asking.examples:
        check_item(example, set(), set())
    check_suite(asking)
    check_custom(run.custom_prompts, "The archive's prompts")
    for key, text in run.prompts.items():
        require(key.partition(".")[0] in LANGUAGES and len(text) <= MAX_CHARACTERS, "has an impossible prompt")


class Checker:
    """What only the stored rows can tell, such as a verdict without its reply, is left to the restoring."""

    def __init__(self, run: pb.ArchivedRun, limits: Limits | None, pictures: ReceivedPictures) -> None:
        self._run, self._limits, self._pictures = run, limits, pictures
        self._repeats = [(run.asking.repeats or 1) if m.HasField("endpoint") else MAX_REPEATS for m in run.models]
        self._asked = sum(model.HasField("endpoint") for model in run.models) * (run.asking.repeats or 1)
        self._keys: set[str] = set()
        self._themes: set[str] = set()
        self._overridden: set[tuple[int, ...]] = set()
        self._given = 0

    def checked(self, parts: Iterable[pb.ArchivePart]) -> Iterator[pb.ArchivePart]:
        ended = False
        for number, part in enumerate(parts):
            require(not ended and part.HasField("run") == (number == 0), "holds more than one run")
            self._check(part)
            ended = part.last
            yield part
        if not ended:
            raise InputError("The archive is cut short. Nothing was stored. Copy it again, or archive the run again.")
        require(self._keys, "has no items")
        self._pictures.describe(self._run.asking.examples)

    def _check(self, part: pb.ArchivePart) -> None:
        require(not len(UnknownFieldSet(part)), "has records that its format does not")
        lists = [value for _, value in part.ListFields() if isinstance(value, Sized)]
        require(sum(len(records) for records in lists) <= MAX_PART_RECORDS, "has too many records in one part")
        self._pictures.take(part.pictures)
        part.ClearField("pictures")
        self._pictures.describe(part.items)
        for item in part.items:
            check_item(item, self._keys, self._themes)
            require("\0" not in item.subtheme + item.domain + item.capability, "has a NUL in an item's details")
        for reply in part.replies:
            self._check_reply(reply)
        for event in part.history:
            self._check_event(event)
        for override in part.overrides:
            self._check_verdict(override.verdict)
            place, grading = override.verdict.answer, override.verdict.grading
            answer = grading, place.model, place.item, place.repeat
            # An undo holds the judge's verdict.
            by_person = override.verdict.verdict.decided_by == DecidedBy.PERSON
            require(by_person or answer in self._overridden, "has an override that is no person's")
            require("\0" not in override.grounds, "has a NUL in an override")
            self._overridden.add(answer)
        for label in part.labels:
            self._check_place(label.answer)
            require(label.label in LABELS, "has an unknown label")
            require("\0" not in label.author + label.grounds, "has a NUL in a label")
            require(not label.HasField("by_criterion") or _is_possible(label.by_criterion), "has an impossible label")
        for place in part.draw:
            self._check_place(place)
        for charge in part.charges:
            self._check_charge(charge)
        self._check_size()

    def _check_size(self) -> None:
        items, limits = len(self._keys), self._limits
        require(items <= MAX_ITEMS, "has too many items")
        if limits and items > limits.items:
            raise _past(f"{limits.items:,} items", "ASSAY_MAX_ITEMS")
        if limits and self._given + items * self._asked > limits.answers:
            raise _past(f"{limits.answers:,} answers", "ASSAY_MAX_ANSWERS")

    def _check_place(self, place: pb.AnswerPlace) -> None:
        known = place.model < len(self._repeats) and place.item < len(self._keys)
        require(known and place.repeat < self._repeats[place.model], "refers to an answer that the run cannot have")

    def _check_reply(self, record: pb.ArchivedReply) -> None:
        self._check_place(record.answer)
        self._given += not self._run.models[record.answer.model].HasField("endpoint")
        reply = record.reply
        sound = reply.label in ("", *LABELS) and 0 <= reply.confidence <= 1 and 0 <= reply.episode_score <= 1
        require(sound and _amounts(reply.cost, reply.latency, record.original_cost), "has an impossible reply")

    def _check_event(self, event: pb.ArchivedEvent) -> None:
        if event.HasField("verdict"):
            self._check_verdict(event.verdict)
            return
        require(event.WhichOneof("kind"), "has an event of no known kind")
        ending = event.model_totalled if event.HasField("model_totalled") else event.run_completed
        require(any(grading.name == ending.grading for grading in self._run.gradings), "totals an unknown grading")
        require(0 <= ending.time.seconds < _LATEST and 0 <= ending.time.nanos < 10**9, "has an impossible date")
        if event.HasField("model_totalled"):
            require(any(m.name == event.model_totalled.model for m in self._run.models), "totals an unknown model")

    def _check_verdict(self, record: pb.ArchivedVerdict) -> None:
        self._check_place(record.answer)
        sound = record.grading < len(self._run.gradings) and 0 <= record.time < _LATEST
        require(sound and _is_possible(record.verdict), "has an impossible verdict")

    def _check_charge(self, charge: pb.ArchivedCharge) -> None:
        payers = {Payee.MODEL.value: len(self._run.models), Payee.JUDGE.value: len(self._run.gradings)}
        payers[Payee.USER.value] = len(self._run.models) * self._run.asking.episodes.HasField("user")
        counts = (charge.answers, charge.paid, charge.estimated, charge.prompt_tokens, charge.completion_tokens)
        known = charge.number < payers.get(charge.payee, 0) and charge.item_type in ("", *kinds())
        known = known and charge.cached_tokens <= charge.prompt_tokens
        named = len(charge.served) <= MAX_NAME and "\0" not in charge.served
        require(
            known and named and _amounts(*counts, charge.cost, charge.longest, charge.cached_tokens),
            "has an impossible charge",
        )


def _check_names(kind: str, names: list[str], most: int) -> None:
    require(len(set(names)) == len(names) <= most, f"has a {kind} twice, or too many")
    for name in names:
        # A grading's name is its judge's and a little more, so it is checked in two pieces.
        for piece in (name[:MAX_NAME], name[MAX_NAME:] or name) if kind == "grading" else (name,):
            check_name(f"a {kind}", piece)


def _check_judge(judge: Judge) -> None:
    check_name("a judge", judge.name)
    prices = [
        price for one in endpoints_of(judge) for price in (one.prices.input, one.prices.output, one.prices.cached_input)
    ]
    known = judge.kind in set(JudgeKind) and judge.policy in set(Policy) and _is_object(judge.plugin.options_json)
    staffed = bool(judge.endpoints) == (judge.kind == JudgeKind.LLM)
    require(known and staffed and _amounts(judge.tolerance, *prices), "has an impossible judge")


def _is_object(text: str) -> bool:
    try:
        return isinstance(json.loads(text or "{}"), dict)
    except (ValueError, RecursionError):
        return False


def _is_possible(verdict: Verdict) -> bool:
    marks = verdict.marks
    return (
        verdict.outcome in _OUTCOMES
        and verdict.decided_by in _DECIDERS
        and 0 <= verdict.confidence <= 1
        and 0 <= verdict.score <= 1
        and max(marks.process, marks.final) <= 5
        and _amounts(marks.combined, verdict.judge_cost)
    )


def _amounts(*values: float) -> bool:
    # A refund can leave a rounding error below 0.
    return all(math.isfinite(value) and -1e-6 < value < _MOST for value in values)


def _past(limit: str, variable: str) -> LimitError:
    return LimitError(
        f"The archive has more than {limit}, which is this server's limit. Nothing was stored. "
        f"Ask the operator to raise {variable}."
    )
