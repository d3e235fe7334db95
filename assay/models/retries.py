"""What to do after a fault: try again, fail the request, or give the endpoint up. No I/O."""

from collections import Counter
from dataclasses import dataclass

from assay.domain.ids import location_of
from assay.domain.request_templates import HTTP_API
from assay.models.faults import RetryPolicy
from assay.targets.faults import Fault, FaultKind
from assay.targets.functions import PYTHON_API
from assay.v1.domain_pb2 import Endpoint, Reply

# So many requests failing in a row point at the endpoint, not at the requests.
_STREAK = 8

_ADVICE = {
    FaultKind.SETUP: ("cannot start", "Check its package and its settings"),
    FaultKind.UNFIT: ("cannot be asked these items", "Leave out those items or this model"),
    FaultKind.NO_KEY: ("needs a key", "Put the key in {variable}"),
    FaultKind.KEY: ("refused the key", "Put a valid key in {variable}"),
    FaultKind.FORBIDDEN: ("denied access", "Check that the key in {variable} may use this model"),
    FaultKind.BALANCE: ("says that the balance or quota is used up", "Top up the account"),
    FaultKind.ACCOUNT: ("refused the account", "Check that it is not locked, and that its plan has this model"),
    FaultKind.MODEL: ("was not found", "Check the model's name, and the base URL, which often ends in /v1"),
    FaultKind.OTHER_API: ("needs another API", 'Give --api responses, or api = "responses" in its table'),
    FaultKind.PARAMETERS: ("rejected the settings", "Correct temperature, max_tokens or extra_body"),
    FaultKind.REJECTED: ("rejected every request", "Check the model's name and settings"),
    FaultKind.REDIRECT: ("redirects elsewhere", "Give the final address as the base URL"),
    FaultKind.NOT_AN_API: ("is not a chat API", "Check the base URL, which often ends in /v1"),
    FaultKind.TLS: ("failed the TLS handshake", "Check http or https in the URL, or name a CA in SSL_CERT_FILE"),
    FaultKind.PROXY: ("cannot be reached through the proxy", "Check HTTP_PROXY, HTTPS_PROXY and NO_PROXY"),
    FaultKind.UNREACHABLE: ("cannot be reached", "Check the URL and the network, and that the server is running"),
    FaultKind.THROTTLED: ("throttles every call", "Check the account's limits, or wait for them to reset"),
    FaultKind.TIMEOUT: ("does not answer in time", "Raise its timeout or lower its concurrency"),
}
_APPLICATION_ADVICE = {
    FaultKind.SETUP: ("cannot start", "Set the variable"),
    FaultKind.UNFIT: ("cannot be asked these items", "Change `request` or leave out those items"),
    FaultKind.KEY: ("refused the key", "Check the variables that `headers` and `api_key_env` name"),
    FaultKind.FORBIDDEN: ("denied access", "Check the variables that `headers` and `api_key_env` name"),
    FaultKind.MODEL: ("was not found", "Check `url`, and that it takes a POST"),
    FaultKind.PARAMETERS: ("rejected the request", "Correct `request`"),
    FaultKind.REJECTED: ("rejected every request", "Correct `request`"),
    FaultKind.NO_TEXT: ("gives no text", "Correct `reply`"),
    FaultKind.REDIRECT: ("redirects elsewhere", "Give the final address as `url`"),
    FaultKind.NOT_AN_API: ("does not speak HTTP", "Check `url`"),
}
_OWN_ADVICE = {
    HTTP_API: _APPLICATION_ADVICE,
    PYTHON_API: {FaultKind.SETUP: ("cannot be called", "Check the function and its module")},
}
_FAILING = ("keeps failing", "Check the server, or wait for it to recover")
_FINAL = {
    FaultKind.SETUP,
    FaultKind.UNFIT,
    FaultKind.NO_KEY,
    FaultKind.KEY,
    FaultKind.BALANCE,
    FaultKind.ACCOUNT,
    FaultKind.MODEL,
    FaultKind.OTHER_API,
    FaultKind.REDIRECT,
    FaultKind.PROXY,
}
_FINAL_UNTIL_PROVEN = {FaultKind.TLS, FaultKind.NOT_AN_API}


def explain(endpoint: Endpoint, fault: Fault) -> str:
    """The message for an endpoint that is down."""
    cause, advice = _ADVICE.get(fault.kind, _FAILING)
    if fault.kind in (FaultKind.KEY, FaultKind.FORBIDDEN) and not endpoint.api_key_env:
        cause, advice = "needs a key", "Set ASSAY_API_KEY, or name a variable in api_key_env or --api-key-env"
    cause, advice = _OWN_ADVICE.get(endpoint.api, {}).get(fault.kind, (cause, advice))
    advice = advice.format(variable=endpoint.api_key_env)
    return f"{endpoint.name} at {location_of(endpoint)} {cause} ({fault.detail}). {advice}, then run again."


@dataclass
class Health:
    """What an endpoint's calls know together. Once it is down, later calls get a new one."""

    replied_at: float | None = None
    in_flight: int = 0
    failures_in_a_row: int = 0
    first_failure_at: float = 0.0
    down: Fault | None = None


@dataclass(frozen=True)
class Retry:
    delay: float
    doubtful: bool = False
    """The endpoint is down unless a call now in flight gets a reply. Try again only if one does."""


_DOWN_UNLESS_ANOTHER_SUCCEEDS = Retry(0.0, doubtful=True)


class Retries:
    """One request's faults so far."""

    def __init__(self, policy: RetryPolicy, health: Health) -> None:
        self._policy = policy
        self._health = health
        self._counts: Counter[FaultKind] = Counter()
        self._since: dict[FaultKind, float] = {}
        self._doubted = False

    def after(self, fault: Fault, started: float, now: float) -> Retry | Reply | Fault:
        """Another try, the request's final reply, or the fault that brings the endpoint down."""
        kind = fault.kind
        if kind in _FINAL or (kind in _FINAL_UNTIL_PROVEN and self._health.replied_at is None):
            return fault
        if kind is FaultKind.MODERATED:
            return Reply(refused=True, error=fault.detail)
        if kind is FaultKind.CUT_OFF:
            return Reply(cut_off=True, finish_reason="length")
        if kind is FaultKind.REQUEST:
            return Reply(failed=True, error=fault.detail)
        suspect = kind is FaultKind.FORBIDDEN or (kind is FaultKind.PARAMETERS and self._health.replied_at is None)
        if suspect and not self._doubted:
            self._doubted = True
            return _DOWN_UNLESS_ANOTHER_SUCCEEDS
        if kind in (FaultKind.REJECTED, FaultKind.NO_TEXT, FaultKind.PARAMETERS, FaultKind.FORBIDDEN):
            return self._fail(fault, fault.detail, now)
        if kind is FaultKind.TLS:
            kind = FaultKind.UNREACHABLE
        self._counts[kind] += 1
        since = self._since.setdefault(kind, started)
        if kind is FaultKind.UNREACHABLE:
            return self._outage(kind, since, now)
        if kind is FaultKind.THROTTLED:
            return self._throttled(fault, since, now)
        return self._transient(fault, since, now)

    def _transient(self, fault: Fault, since: float, now: float) -> Retry | Reply:
        policy, counts = self._policy, self._counts
        tries = counts.total() - counts[FaultKind.THROTTLED] - counts[FaultKind.UNREACHABLE]
        if tries < policy.attempts and counts[FaultKind.TIMEOUT] < policy.timeouts:
            return Retry(max(policy.delay(tries), min(fault.retry_after or 0.0, policy.outage)))
        # A gateway whose server has gone answers 503 to everything, or hangs up: an outage by another name.
        replied_at = self._health.replied_at
        if fault.kind is FaultKind.UNAVAILABLE and replied_at is not None and replied_at <= since:
            return self._outage(fault.kind, since, now)
        return self._fail(fault, f"{fault.detail} (tried {tries} times)", now)

    def _outage(self, kind: FaultKind, since: float, now: float) -> Retry:
        policy, replied_at = self._policy, self._health.replied_at
        ends = since + policy.unreachable if replied_at is None else max(since, replied_at) + policy.outage
        if now >= ends:
            return _DOWN_UNLESS_ANOTHER_SUCCEEDS
        return Retry(min(policy.delay(self._counts[kind]), ends - now))

    def _throttled(self, fault: Fault, since: float, now: float) -> Retry | Reply | Fault:
        delay = self._policy.delay(self._counts[FaultKind.THROTTLED])
        if fault.retry_after:
            delay = fault.retry_after + min(delay, fault.retry_after / 4)
        if now + delay <= since + self._policy.throttled:
            return Retry(delay)
        if (self._health.replied_at or 0.0) <= since:
            return fault
        # Behind a low limit a request may spend most of that time waiting for its turn.
        if self._counts[FaultKind.THROTTLED] < self._policy.attempts and delay <= self._policy.throttled:
            return Retry(delay)
        return Reply(failed=True, error=f"{fault.detail} (throttled for too long)")

    def _fail(self, fault: Fault, error: str, now: float) -> Retry | Reply:
        health = self._health
        if not health.failures_in_a_row:
            health.first_failure_at = now
        health.failures_in_a_row += 1
        never_accepted = fault.kind in (FaultKind.REJECTED, FaultKind.NO_TEXT) and health.replied_at is None
        lasting = now - health.first_failure_at >= self._policy.outage
        if health.failures_in_a_row >= _STREAK and (never_accepted or lasting):
            return _DOWN_UNLESS_ANOTHER_SUCCEEDS
        return Reply(failed=True, error=error)
