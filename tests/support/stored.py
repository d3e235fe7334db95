"""What a client can read back from a database."""

import assay


def stored(client):
    return {run.name: _run(client, run) for run in client.runs()}


def restored(client, archives):
    """Without what each restore makes anew."""
    for archive in archives:
        client.restore(archive)
    runs = stored(client)
    for run in runs.values():
        del run["record"]["submitted"]
        for answer in run["answers"]:
            del answer["id"], answer["run_id"]
    return runs


def events(client):
    batches = client.subscribe(all_gradings=True, from_start=True, until_caught_up=True)
    return [event for batch in batches for event in batch]


def _run(client, run):
    answers = [answer for grading in run.gradings for answer in client.answers(run.name, grading=grading.name)]
    revised = [(one.model, one.item_id, one.repeat, one.grading) for one in answers if one.revision > 1]
    revisions = [
        revision
        for model, item, repeat, grading in revised
        for revision in client.revisions(run.name, model, item, repeat=repeat, grading=grading)
    ]
    messages = {"items": client.items(run.name), "answers": answers, "revisions": revisions}
    return {name: list(map(assay.to_plain, many)) for name, many in messages.items()} | {
        "run": assay.to_plain(run),
        "record": assay.to_plain(client.record(run.name)) | {"reporting_version": None},
        "scores": [
            {"model": one.model, "accuracy": round(one.accuracy, 9), "labels": one.corrected.labels}
            for one in client.report(run.name).models
        ],
    }
