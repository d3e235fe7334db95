"""Say how a run of examples/rubrics.csv agrees with the file's labels, by criterion, as rows of a Markdown table."""

import argparse
import csv
from pathlib import Path

import numpy as np

from assay import Client
from assay.domain.scores import is_met
from assay_analytics.analysis.metrics.agreement import agreement

LABELLED = Path(__file__).parents[1] / "examples" / "rubrics.csv"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run")
    with LABELLED.open(encoding="utf-8", newline="") as file:
        labels = {(row["id"], row["model"]): row["met"] for row in csv.DictReader(file)}
    with Client() as client:
        answers = list(client.answers(parser.parse_args().run))
    print("| Replies | Marked | Criteria | Met by the labels | Met by the judge | Agreement | κ (95% interval) |")
    print("|---|---|---|---|---|---|---|")
    for language in ("en", "zh", ""):
        chosen = [answer for answer in answers if language in answer.tags["language"]]
        marked = [answer for answer in chosen if answer.checks]
        given = np.array([mark == "y" for answer in marked for mark in labels[answer.item_id, answer.model]], int)
        judged = np.array([is_met(check) for answer in marked for check in answer.checks], int)
        items = np.unique([answer.item_id for answer in marked for _ in answer.checks], return_inverse=True)[1]
        found = agreement(given, judged, items)
        kappa = found.reason or "{:.2f} ({:.2f} to {:.2f})".format(found.kappa, *found.kappa_interval)
        counts = f"{len(marked)} of {len(chosen)} | {len(given)} | {given.sum()} | {judged.sum()}"
        print(f"| {language or 'all'} | {counts} | {found.agreement:.0%} | {kappa} |")


if __name__ == "__main__":
    main()
