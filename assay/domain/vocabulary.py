"""The closed sets of words used in files, events, the database and reports."""

from enum import StrEnum

DEFAULT_TEAM = "default"
SIMULATED_PREFIX = "sim/"


class ItemType(StrEnum):
    """The types that readers infer from a layout, and that Assay writes itself. `assay.kinds` has them all."""

    CHOICE = "choice"
    TRUE_FALSE = "true_false"
    FILL_BLANK = "fill_blank"
    SHORT_ANSWER = "short_answer"
    REASONING = "reasoning"
    TOOL_CALL = "tool_call"


class KeyForm(StrEnum):
    LETTER = "letter"
    FROM_0 = "from-0"
    FROM_1 = "from-1"
    TEXT = "text"


class ListKeys(StrEnum):
    ALL = "all"
    ANY = "any"
    BLANKS = "blanks"


class Matching(StrEnum):
    EXACT = "exact"
    BFCL = "bfcl"


class SubmissionForm(StrEnum):
    BY_ID = "by-id"
    BY_SUBJECT = "by-subject"
    RECORDS = "records"


class ToolMode(StrEnum):
    PROMPT = "prompt"
    NATIVE = "native"


class UnknownColumns(StrEnum):
    PASSAGE = "passage"
    TAG = "tag"


class Outcome(StrEnum):
    CORRECT = "correct"
    INCORRECT = "incorrect"
    NOT_ATTEMPTED = "not_attempted"
    TRUNCATED = "truncated"
    REFUSED = "refused"
    UNDECIDED = "undecided"
    GENERATION_FAILED = "generation_failed"
    JUDGE_FAILED = "judge_failed"


class DecidedBy(StrEnum):
    RULE = "rule"
    SYMBOLIC = "symbolic"
    LEXICAL = "lexical"
    SEMANTIC = "semantic"
    LLM = "llm"
    LABEL = "label"
    PERSON = "person"


class Policy(StrEnum):
    DEFAULT = "default"
    PAPER = "paper"


class ModelApi(StrEnum):
    """The targets that ask a model at a base URL, and have no settings of their own."""

    CHAT = "chat"
    RESPONSES = "responses"
    ANTHROPIC = "anthropic"


class RunState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    COMPLETE = "complete"
    INCOMPLETE = "incomplete"
    CANCELLING = "cancelling"
    CANCELLED = "cancelled"
    INTERRUPTED = "interrupted"


class MeterState(StrEnum):
    WAITING = "waiting"
    QUEUED = "queued"
    CALLING = "calling"
    IDLE = "idle"
    DELIVERED = "delivered"
    ABANDONED = "abandoned"


OBJECTIVE_TYPES = (ItemType.CHOICE, ItemType.TRUE_FALSE, ItemType.FILL_BLANK)
LABELS = (Outcome.CORRECT, Outcome.INCORRECT, Outcome.NOT_ATTEMPTED)
SETTLED = (*LABELS, Outcome.TRUNCATED, Outcome.REFUSED)
"""But for the truncated answers that a provider's own limit cut off: see `assay.domain.cutoffs`."""
MIN_COVERAGE_PERCENT = 95
"""With fewer of its answers settled, a model has a range and no score."""
FAILURES = (Outcome.GENERATION_FAILED, Outcome.JUDGE_FAILED)
ACTIVE_STATES = (RunState.QUEUED, RunState.RUNNING, RunState.CANCELLING)


class SwapState(StrEnum):
    DONE = "done"
    READY = "ready"
    SKIPPED = "skipped"
    LEFT = "left"
