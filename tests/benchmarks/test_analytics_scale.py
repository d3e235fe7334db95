from assay.v1.analytics_pb2 import GetReportRequest
from assay_analytics.api.analytics import AnalyticsApi
from benchmarks.analytics_scale import GROUP_BY, build
from tests.support.backbone import CALLER


def test_the_report_and_the_plain_query_count_the_same_answers(database):
    run = build(database, 600, 2)
    report = AnalyticsApi(database).get_report(GetReportRequest(run=run.name), CALLER).report
    with database.reading() as connection:
        rows = connection.execute(GROUP_BY, {"run": run.id}).all()
    assert sum(count for *_, count in rows) == 600
    assert len(report.models) == 2
    for model in report.models:
        right = sum(n for number, _, _, outcome, n in rows if (f"sim/{number}", outcome) == (model.model, "correct"))
        assert (model.accuracy, model.coverage) == (right / 300, 1)
