import pytest

from assay.v1 import analytics_pb2 as pb
from assay.v1.analytics_pb2 import Report
from assay_analytics.analysis.report.build import build_report
from assay_analytics.analysis.report.responses import analytic_response, difficulty_response, report_response
from assay_analytics.analysis.report.size import report_parts
from tests.analytics.analysis.report.frames import seeded_frame

LIMIT = 4 << 20


@pytest.fixture(scope="module")
def large():
    report = build_report(seeded_frame(["m"], [f"稀土磁性材料{n}" for n in range(67)]))
    for n in range(303):
        report.models.append(report.models[0])
        report.models[-1].model = f"m{n}"
    assert report.ByteSize() > 3 * LIMIT
    return report


@pytest.mark.parametrize("name", ["Accuracy", "ShortAnswerScores", "Calibration", "Decoupling", "Marks"])
def test_each_analytic_of_304_models_fits_a_default_client(large, name):
    assert analytic_response(large, getattr(pb, f"Get{name}Response")).ByteSize() < LIMIT
    assert difficulty_response(large).ByteSize() < LIMIT


def test_a_report_too_large_loses_its_finest_tables_and_says_how_to_get_them(large):
    response = report_response(large)
    assert response.ByteSize() < LIMIT
    assert response.report.omitted[0] == "by_theme_and_type"
    assert "StreamReport" in response.report.notes[-1]
    assert {(len(m.by_theme), len(m.by_theme_and_type)) for m in response.report.models} == {(67, 0)}


def test_the_parts_each_fit_and_merge_into_the_whole(large):
    merged = Report()
    for response in report_parts(large):
        assert response.ByteSize() < LIMIT
        merged.MergeFrom(response.part)
    assert merged == large
