import csv
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from assay.messages import msg
from assay.reporting.tables.figures import cost, coverage, rank, score, share
from assay.reporting.tables.latex import as_latex, escaped
from assay.reporting.tables.markdown import as_markdown
from assay.reporting.tables.spreadsheet import as_csv
from assay.reporting.tables.table import MISSING, Table
from assay.v1.analytics_pb2 import Score

PIECES = [*"\\`*_[]()<>|&~$#!^ a中", "&amp;", "<b>", "[a](b)", "![a](b)", "<http://a>", "**"]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join).filter(str.strip))
def test_a_name_in_markdown_reads_back_as_it_was(name):
    text = as_markdown(Table("T", ["Model", name], [[name, "1 [0, 2]"]]))
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(text)
    cells = [token.children for token in tokens if token.type == "inline"][1:]
    read = [[(part.type, part.content) for part in cell] for cell in cells]
    assert read == [[("text", cell)] for cell in ("Model", name.strip(), name.strip(), "1 [0, 2]")]


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("a_b & 5% #1 $x$", r"a\_b \& 5\% \#1 \$x\$"),
        (r"\input{x}", r"\textbackslash{}input\{x\}"),
        ("^^5c~<|>", r"\textasciicircum{}\textasciicircum{}5c\textasciitilde{}\textless{}\textbar{}\textgreater{}"),
        ("[1] a", "{[}1] a"),
        (" *a", "{*}a"),
        ("a--b", "a-{}-b"),
        ("a\n\nb", r"a\textbackslash{}n\textbackslash{}nb"),
    ],
)
def test_a_name_in_latex_stays_text(name, written):
    assert escaped(name) == written


def test_a_wide_and_long_table_is_split_with_every_cell_and_note_kept():
    rows = [[f"m{row}", *(f"{row}.{column}" for column in range(30))] for row in range(50)]
    text = as_latex(Table("T", ["Model", *(f"theme {n}" for n in range(30))], rows, ["Sampled."]))
    assert text.count(r"\begin{longtable}") == text.count("Sampled.") > 1
    read = {}
    for name, cells in re.findall(r"^(m\d+) & (.*) \\\\$", text, re.MULTILINE):
        read.setdefault(name, [name]).extend(cells.split(" & "))
    assert list(read.values()) == rows


def test_a_small_cost_does_not_read_as_none():
    assert [str(cost(one)) for one in (None, 0, 0.000012, 0.05, 1500)] == ["–", "0.00", "0.000012", "0.05", "1,500.00"]


@pytest.mark.parametrize(
    ("settled", "total", "written"), [(208, 219, "94.9"), (9999, 10_000, "99.9"), (19, 20, "95.0")]
)
def test_coverage_never_reads_as_more_than_it_is(settled, total, written):
    assert coverage(Score(settled=settled, total=total)).text == f"{written}%"


def test_csv_has_figures_as_numbers_and_names_as_text():
    rows = [["=1+1", share(-0.25, [-0.5, 0])], [' @a,"b"\n', MISSING]]
    table = Table("-T", ["Model", "+x"], rows, ["Sampled."]).for_paper()
    assert list(csv.reader(as_csv(table).splitlines())) == [
        ["Model", "'+x", "'+x (95% low)", "'+x (95% high)"],
        ["'=1+1", "-25.0", "-50.0", "0.0"],
        ['\' @a,"b"\\n', "", "", ""],
        [],
        ["'-T (%)"],
        ["Sampled."],
    ]


def test_no_csv_field_holds_two_figures():
    one = Score(total=100, settled=99, accuracy=0.11, accuracy_range=[0.106, 0.118], interval=[0.055, 0.205])
    row = ["m", rank(2, False, [1, 1200]), score(one, interval=True), share.interval(one.interval)]
    table = Table("T", ["Model", "Rank", "a", "95% interval"], [row]).for_paper()
    assert dict(zip(*list(csv.reader(as_csv(table).splitlines()))[:2], strict=True)) == {
        "Model": "m",
        "Rank": "2",
        "Rank (95% low)": "1",
        "Rank (95% high)": "1200",
        "a (%)": "11.0",
        "a (%) (95% low)": "5.5",
        "a (%) (95% high)": "20.5",
        "a (%) (if rest wrong)": "10.6",
        "a (%) (if rest right)": "11.8",
        "95% interval (low)": "5.5",
        "95% interval (high)": "20.5",
    }


def test_a_paper_takes_the_percent_sign_from_figures_and_not_from_names():
    table = Table("T", ["Model", "Best", "Share", "Cost"], [["5%", "10%", share(0.5), cost(2)]]).for_paper()
    assert table.texts() == [["Model", "Best", "Share (%)", "Cost"], ["5%", "10%", "50.0", "2.00"]]


def test_a_name_that_is_also_a_heading_is_not_translated():
    table = Table(msg("Accuracy"), [msg("Model"), "Model"], [["Accuracy", msg("yes")]]).translated("zh")
    assert table.texts() == [["模型", "Model"], ["Accuracy", "是"]]


def test_a_table_that_is_a_little_too_wide_stays_whole_with_its_headings_stacked():
    text = as_latex(Table("T", ["Model", *["R&D of magnets"] * 10], [["m", *["1.0"] * 10]]))
    assert text.count(r"\begin{table}") == 1
    assert text.count(r"\shortstack[r]{\strut R\&D\\\strut of\\\strut magnets}") == 10


def test_csv_has_no_separators_of_thousands():
    assert as_csv(Table("T", ["Model", "Cost"], [["a,b", cost(1500)]])).splitlines()[1] == '"a,b",1500.00'
