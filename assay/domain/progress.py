"""What a run's progress says of why it stopped."""

from assay.v1.domain_pb2 import Progress


def stopped_at_budget(progress: Progress) -> bool:
    return progress.HasField("budget") and any("--budget" in problem for problem in progress.problems)
