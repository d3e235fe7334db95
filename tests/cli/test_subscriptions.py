import json
from datetime import UTC, datetime

import pytest

import assay
from assay.errors import InputError
from assay_cli.commands import subscriptions
from assay_cli.commands.subscriptions import watch
from tests.support.warehouse import labelled


def test_watch_prints_changes_only_when_asked_and_a_subscription_resumes(capfd):
    def printed(**options):
        capfd.readouterr()
        watch(until_caught_up=True, **options)
        return capfd.readouterr().out.splitlines()

    with assay.Client() as client:
        client.judge(labelled(1), name="r")
        client.rejudge("r", "labels", shadow=True)
        assert printed(subscription="s") == ["r  rules  m  t  q0  correct"]
        client.promote("r", "labels")
        answer = assay.to_plain(next(client.answers("r")))
        assert list(map(json.loads, printed(as_json=True, from_start=True))) == [answer]
        assert len(printed(from_start=True, all_gradings=True, changes=True)) == 3
        change, again = map(json.loads, printed(subscription="s", as_json=True))
        assert (change["event"], again) == ("primary_changed", {"event": "answer_scored", **answer})
        client.delete("r")
    subscriptions.list_subscriptions()
    assert capfd.readouterr().out == "s  lag 1  primary grading\n"
    assert printed(subscription="s") == ["r  deleted"]


def test_a_time_is_utc_unless_it_says_otherwise():
    for text in ("2026-03-01", "2026-03-01T08:00+08:00", "2026-03-01T00:00:00Z"):
        assert subscriptions.read_time(text) == datetime(2026, 3, 1, tzinfo=UTC)
    for text in ("yesterday", "0001-01-01T00:00+08:00"):
        with pytest.raises(InputError, match="is not a time"):
            subscriptions.read_time(text)
