import json

from tests.support.judges import says

SHEET = 'Question,Answer,Marking notes\nWhy?,,"{}: names it\n1: dates it"\nWhich?,Cerium,Also accept Ce.\n'


def marker(request):
    prompt = request["messages"][0]["content"]
    return says("correct" if "Also accept Ce." in prompt else "yes" if '"names it"' in prompt else "no")


def test_a_sheet_is_marked_corrected_exported_and_judged_again(user):
    model, judge = user.serve("m", script=lambda _: "Ce"), user.serve("j", script=marker)
    client, sheet, export = user.client(), user.folder / f"{user.run}.csv", user.folder / "out.csv"

    def scores(run):
        return {answer.item_id: answer.score for answer in client.answers(run)}

    for points, score in ((3, 0.75), (4, 0.8)):
        sheet.write_text(SHEET.format(points))
        client.run(sheet, ["m"], judge="j")
        assert scores(user.run) == {"1": score, "2": 1}
    assert (len(model.calls), len(judge.calls)) == (2, 5)
    assert not any(words in json.dumps(model.calls) for words in ("names it", "accept"))

    assert "Only a model can mark" in user.assay("swap", "shadow", user.run, "--judge", "lexical", status=2).stderr
    client.export(user.run, export)
    client.judge(export, judge="j", name=f"{user.run}-again")
    assert scores(f"{user.run}-again") == {"1": 0.8, "2": 1}
