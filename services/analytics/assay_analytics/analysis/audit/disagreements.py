"""The answers on which an audit's two sides differ."""

import numpy as np
from sqlalchemy import Connection

from assay.domain.ids import MAX_REPEATS, model_of, repeat_of
from assay.domain.items import question_text, reference_text
from assay.domain.pictures import pictures_of
from assay.domain.vocabulary import DecidedBy
from assay.errors import InputError
from assay.kinds import traits_of
from assay.messages import msg
from assay.v1.audit_pb2 import Disagreement, ListDisagreementsResponse
from assay.v1.domain_pb2 import Verdict
from assay_analytics.analysis.audit.paired_outcomes import LEFT_OPEN, PairedOutcomes
from assay_analytics.analysis.audit.raters import Raters
from assay_analytics.analysis.audit.texts import one_page, texts_of, tools_of
from assay_analytics.analysis.frame import OUTCOME_NAMES, PENDING
from assay_analytics.analysis.metrics.counts import Flags
from assay_analytics.store import audited, labels, revisions

_NO_VERDICT = Verdict(outcome=OUTCOME_NAMES[PENDING])


def disagreement_page(
    connection: Connection, raters: Raters, kind: str, start: int, size: int, *, unreviewed: bool = False
) -> ListDisagreementsResponse:
    pairs = raters.paired()
    kinds = pairs.disagreements()
    if kind and kind not in kinds:
        raise InputError(
            msg('"{kind}" is no kind of disagreement. Choose from: {kinds}.', kind=kind, kinds=", ".join(kinds))
        )
    found = np.flatnonzero(listed(raters, pairs, kind, unreviewed=unreviewed))
    # By item, so that a wrong key shows as a row of like cases. A place in this order stays the same while
    # verdicts come and go between two pages.
    slots = raters.frame.slot[raters.audited][found]
    place = pairs.item[found].astype(np.int64) * len(raters.run.models) + pairs.model[found]
    place = place * MAX_REPEATS + (slots & (MAX_REPEATS - 1))
    rest = np.argsort(place)[np.count_nonzero(place < start) :]
    rows, chosen = found[rest[:size]], slots[rest[:size]].tolist()
    own = audited.judges_own(connection, raters.run.id, raters.grading.number, chosen)
    states = revisions.states(connection, raters.run, raters.grading.number, chosen)
    if raters.against:
        against = audited.standing(connection, raters.run.id, raters.against.number, chosen)
    else:
        authors = labels.authors(connection, raters.run.id, chosen)
        against = {
            slot: Verdict(outcome=OUTCOME_NAMES[code], decided_by=DecidedBy.LABEL, author=authors.get(slot, ""))
            for slot, code in zip(chosen, pairs.against[rows], strict=True)
        }
        for slot in against.keys() & raters.marked.keys():
            against[slot].MergeFrom(raters.marked[slot])
    page = one_page(
        Disagreement(
            kind=next(name for name, flags in kinds.items() if flags[row]),
            item_id=item.id,
            model=raters.frame.models[model_of(slot)],
            simulated=raters.frame.simulated[model_of(slot)],
            repeat=repeat_of(slot),
            type=item.type,
            question=question_text(item, reply, columns=not (checks := traits_of(item.type).checks(item))),
            item_checks=checks,
            pictures=pictures_of(item),
            options=item.options,
            tools=tools_of(item),
            reference=reference_text(item),
            key_review=item.key_review if item.HasField("key_review") else None,
            reply=reply.text,
            revision=states[slot].stored if slot in states else 0,
            verdict=own.get(slot, _NO_VERDICT),
            against_verdict=against.get(slot, _NO_VERDICT),
        )
        for row, (slot, item, reply) in zip(rows, texts_of(connection, raters.run.id, chosen), strict=True)
    )
    return ListDisagreementsResponse(
        disagreements=page,
        next_page_token=str(place[rest[len(page)]]) if len(page) < len(rest) else "",
        grading=raters.grading.name,
        against=raters.against_name,
        total=len(found),
    )


def listed(raters: Raters, pairs: PairedOutcomes, kind: str = "", *, unreviewed: bool) -> Flags:
    kinds = pairs.disagreements()
    flags = kinds[kind] if kind else kinds["false_pass"] | kinds["false_fail"] | kinds["criteria"]
    if unreviewed and not kind:
        # No measure of agreement counts these, but the two gradings' scores differ by them.
        flags |= (pairs.passed & np.isin(pairs.against, LEFT_OPEN)) | (pairs.right & np.isin(pairs.outcome, LEFT_OPEN))
    return flags & ~raters.overridden[raters.audited] if unreviewed else flags
