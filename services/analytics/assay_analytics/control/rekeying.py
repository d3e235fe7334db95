"""Works out a verdict under a corrected key from what the judge read in the reply, without asking it again."""

from collections.abc import Sequence
from copy import copy

from assay.domain.vocabulary import DecidedBy, Outcome
from assay.kinds import traits_of
from assay.messages import msg
from assay.messages.wire import encoded
from assay.published import GUESSING_RULES
from assay.v1.domain_pb2 import EarlierVerdict, Item, Judge, Verdict


def by_new_key(verdict: Verdict, item: Item, key: Sequence[str], judge: Judge) -> Verdict:
    """`verdict` is a judge's, on `item`. Where it does not settle the new outcome, the answer is undecided."""
    # Always from the judge's own words, so that a second correction or an undo loses nothing.
    earlier = verdict.earlier
    if not verdict.HasField("earlier"):
        earlier = EarlierVerdict(references=item.references, verdict=verdict)
    if set(earlier.references) == set(key) or (chosen := _chosen(earlier, item, key, judge)) is None:
        return earlier.verdict
    new, keys = copy(earlier.verdict), " or ".join(key)
    if chosen <= set(key) or chosen.isdisjoint(key):
        new.outcome = Outcome.CORRECT if chosen <= set(key) else Outcome.INCORRECT
        reason = msg("The reply does not give the corrected key, {references}.", references=keys)
        if len(chosen) == 1:
            reason = msg(
                "The reply answers {extracted}; the key is {references}.", extracted=min(chosen), references=keys
            )
    else:
        new.outcome = Outcome.UNDECIDED
        new.ClearField("decided_by")
        reason = msg("The key is now {references}, and the judge did not say what the reply chose.", references=keys)
    new.ClearField("score")
    new.ClearField("translatable")
    new.MergeFrom(Verdict(reason=reason, translatable=encoded(reason), earlier=earlier))
    return new


def _chosen(earlier: EarlierVerdict, item: Item, key: Sequence[str], judge: Judge) -> set[str] | None:
    """What the reply may have chosen, "" being anything else. None if the verdict holds under any key."""
    verdict, old, read = earlier.verdict, set(earlier.references), earlier.verdict.extracted
    if verdict.outcome == Outcome.CORRECT:
        # A judge can pass a reply that the rules could not read, or misread.
        return {read} if read in old else old | {traits_of(item.type).key_named(item, read) or min(old)}
    if verdict.outcome != Outcome.INCORRECT:
        return None
    if read and read not in old and traits_of(item.type).key_named(item, read) == read:
        return {read}
    if not read and verdict.decided_by == DecidedBy.RULE and judge.rule not in GUESSING_RULES:
        return None
    return {"", *key} - old
