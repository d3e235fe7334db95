"""Every Prometheus metric. Label values come from closed vocabularies, or through `model_label`."""

from prometheus_client import Counter, Gauge, Histogram, disable_created_metrics

MAX_MODELS = 500

disable_created_metrics()  # type: ignore[no-untyped-call]

READY = Gauge("assay_ready", "Whether /readyz passes.")
BACKLOG = Gauge(
    "assay_backlog", "Messages, of up to 16 answers, that wait or are in hand, on the whole broker.", ["queue"]
)
HANDLED = Counter("assay_messages_handled", "Messages of work that this process finished.", ["queue"])
CALLS = Counter("assay_model_calls", "Requests to models, retries included.", ["model"])
IN_FLIGHT = Gauge("assay_model_calls_in_flight", "Requests to models that are waiting for a response.")
REPLIES = Counter("assay_replies", "What questions to models came to.", ["model", "result"])
TOKENS = Counter("assay_tokens", "Tokens that providers reported.", ["model", "kind"])
SPEND = Counter("assay_spend", "What replies cost, in the currency of the configured prices.", ["model"])
VERDICTS = Counter("assay_verdicts", "Verdicts that judges reached.", ["decided_by", "outcome"])
EVENTS = Counter("assay_events", "Events published for subscribers.", ["kind"])
ERRORS = Counter("assay_errors", "Failed requests to models, failed batches and refused calls.", ["source", "kind"])
RPCS = Counter("assay_rpcs", "Calls of the API that were let in.", ["rpc", "code"])
RPC_SECONDS = Histogram(
    "assay_rpc_seconds",
    "How long a call took, or a stream lasted.",
    ["rpc"],
    buckets=(0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 60, 600),
)

_models: set[str] = set()


def model_label(name: str) -> str:
    """Caps the label's cardinality: clients can invent model names, so those past `MAX_MODELS` become "other"."""
    if len(_models) < MAX_MODELS:
        _models.add(name)
    return name if name in _models else "other"
