import io
import random
import textwrap
import zipfile
from pathlib import Path

import docx
import pytest
from docx.oxml import parse_xml
from pypdf import PdfWriter
from pypdf.generic import ArrayObject, DecodedStreamObject, DictionaryObject, NameObject

from assay.authoring.documents import read_documents
from assay.authoring.documents.passages import LONGEST, weight
from assay.errors import InputError

EXAMPLES = Path(__file__).parents[3] / "examples/documents"
NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"'
)


@pytest.fixture
def read(tmp_path):
    def read(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_documents([tmp_path / name], read.notices.append))

    read.notices = []
    return read


def texts(passages):
    return [passage.text for passage in passages]


def test_the_examples_are_read_under_their_headings():
    passages = list(read_documents([EXAMPLES]))
    first = passages[0]
    assert (first.document, first.number, first.place) == ("hydrogen-storage.md", 1, "line 9")
    assert (first.heading, passages[-1].heading) == ("Gas and liquid", "钐钴")
    assert not any("Model-written" in text for text in texts(passages))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_wrapped_chinese_is_joined_without_spaces(read, encoding):
    [passage] = read("a.txt", "第一章 稀土\r\n\r\n　　铈是地壳中含量\r\n最高的稀土元素。\r\n".encode(encoding))
    assert (passage.heading, passage.place, passage.text) == (
        "第一章 稀土",
        "lines 3-4",
        "铈是地壳中含量最高的稀土元素。",
    )


def test_wrapped_english_keeps_its_hyphens(read):
    [passage] = read("a.txt", "Alloys\n======\n\nIt is a rare-\nearth alloy of\nLa and Ni.\n")
    assert (passage.heading, passage.text) == ("Alloys", "It is a rare-earth alloy of La and Ni.")


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("**Bold**, _slanted_, `a_b` and [a link](http://x.test/a_(b)).", "Bold, slanted, a_b and a link."),
        ("It is 10<sup>3</sup> m of H<sub>2</sub>O &amp; salt.", "It is 10³ m of H₂O & salt."),
        ("<p>It is 10<sup>-3</sup> m.</p><!-- draft -->", "It is 10⁻³ m."),
        (
            r"Both 2*3*4 and $a_1 * b_2 \{x\}$ and \(x*y*z\) stay.",
            r"Both 2*3*4 and $a_1 * b_2 \{x\}$ and \(x*y*z\) stay.",
        ),
        ("It holds ~~five~~six atoms, in a List<T>.", "It holds six atoms, in a List<T>."),
        ("---\ntitle: x\n---\nText.\n\n```\n# code\n```\n\n![figure](a.png)", "Text."),
        ("Its formula is ![](f.png) here.", "Its formula is [picture] here."),
        ("| Alloy | Mass |\n|--|--|\n| LaNi5 | 1.4 |", "Alloy: LaNi5 | Mass: 1.4"),
        ("**注意：**钕很\n活泼。", "注意：钕很活泼。"),
    ],
)
def test_markdown_loses_its_markup_and_nothing_else(read, source, text):
    assert texts(read("a.md", source)) == [text]


@pytest.mark.parametrize("seed", range(20))
def test_passages_are_whole_sentences_and_lose_nothing(read, seed):
    chance = random.Random(seed)
    words = ["alloy", "3.14", "Fig. 2", "e.g. Nd", "J. Smith", "钕铁硼", "$a. B$"]

    def sentence():
        return "The " + " ".join(chance.choices(words, k=chance.randint(1, 30))) + chance.choice([" ends.", "完。"])

    paragraphs = [" ".join(sentence() for _ in range(chance.choice([1, 2, 40]))) for _ in range(6)]
    source = "\n\n".join(textwrap.fill(text, chance.choice([60, 10_000])) for text in paragraphs)
    found = texts(read("a.md", source))
    assert "".join("".join(found).split()) == "".join(source.split())
    assert all(weight(text) <= LONGEST and text.endswith(("ends.", "完。")) for text in found)


def test_text_without_any_break_is_still_split(read):
    assert "".join(found := texts(read("a.txt", "钕" * 2000))) == "钕" * 2000
    assert max(map(weight, found)) <= LONGEST


def test_a_folder_tells_namesakes_apart_and_says_what_it_skips(tmp_path):
    for name in ("a/notes.txt", "b/notes.txt", "b/old.doc", "b/~$open.docx", ".git/x.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("Cerium is a metal.")
    notices = []
    passages = read_documents([tmp_path, tmp_path / "a/notes.txt"], notices.append)
    assert [passage.document for passage in passages] == ["a/notes.txt", "b/notes.txt"]
    assert notices == [f"{tmp_path}: files of other kinds left out: 1, such as old.doc."]


def word(body):
    document = docx.Document()
    for element in list(parse_xml(f"<w:body {NAMESPACES}>{body}</w:body>")):
        document.element.body.sectPr.addprevious(element)
    document.save(file := io.BytesIO())
    return file.getvalue()


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def test_word_keeps_scripts_accepts_changes_and_marks_equations(read):
    raised, lowered = '<w:vertAlign w:val="superscript"/>', '<w:vertAlign w:val="subscript"/>'
    body = (
        f'<w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr>{run("Water")}</w:p>'
        f"<w:p>{run('10')}{run('3', raised)}{run(' kg of H')}{run('2', lowered)}{run('O is ')}"
        f"<w:del><w:r><w:delText>not </w:delText></w:r></w:del><w:moveFrom>{run('never ')}</w:moveFrom>"
        f"<w:ins>{run('about ')}</w:ins>{run('hidden ', '<w:vanish/>')}<m:oMath><m:r><m:t>x2</m:t></m:r></m:oMath>"
        f'<w:hyperlink>{run(" in ")}</w:hyperlink><w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>{run("m.")}</w:p>'
    )
    [passage] = read("a.docx", word(body))
    assert (passage.heading, passage.place) == ("Water", "paragraph 2")
    assert passage.text == "10³ kg of H₂O is about [equation] in μm."
    assert "in paragraph 2" in read.notices[0]
    assert "tracked changes" in read.notices[1]


def test_a_word_table_repeats_its_header_and_merged_cells(read):
    def cell(text, properties=""):
        return f"<w:tc><w:tcPr>{properties}</w:tcPr><w:p>{run(text)}</w:p></w:tc>"

    begins = '<w:vMerge w:val="restart"/>'
    body = (
        f"<w:tbl><w:tr><w:trPr><w:tblHeader/></w:trPr>{cell('Family')}{cell('Alloy')}</w:tr>"
        f"<w:tr>{cell('AB5', begins)}{cell('LaNi5')}</w:tr>"
        f"<w:tr>{cell('', '<w:vMerge/>')}{cell('CaNi5')}</w:tr></w:tbl>"
    )
    assert texts(read("a.docx", word(body))) == ["Family: AB5 | Alloy: LaNi5\nFamily: AB5 | Alloy: CaNi5"]


def names(**entries):
    return DictionaryObject({NameObject(f"/{k}"): NameObject(v) if type(v) is str else v for k, v in entries.items()})


def pdf(*pages, password=None):
    writer = PdfWriter()
    latin = names(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica", Encoding="/WinAnsiEncoding")
    song = ArrayObject([names(Type="/Font", Subtype="/CIDFontType0", BaseFont="/STSong-Light")])
    wide = names(
        Type="/Font", Subtype="/Type0", BaseFont="/STSong-Light", Encoding="/UniGB-UTF16-H", DescendantFonts=song
    )
    for content in pages:
        page = writer.add_blank_page(600, 800)
        page[NameObject("/Resources")] = names(Font=names(L=latin, W=wide))
        (stream := DecodedStreamObject()).set_data(content.encode())
        page.replace_contents(stream.flate_encode())
    if password is not None:
        writer.encrypt(password, "owner", algorithm="RC4-128")
    writer.write(file := io.BytesIO())
    return file.getvalue()


def line(text, y, size=10, x=50):
    font, shown = ("L", f"({text})") if text.isascii() else ("W", f"<{text.encode('utf-16-be').hex()}>")
    return f"BT /{font} {size} Tf {x} {y} Td {shown} Tj ET\n"


def test_a_pdf_paragraph_runs_on_past_footnotes_and_running_headers(read):
    def page(number, content):
        return line(f"Journal of Alloys 12, {number + 40}", 780) + content + line(f"- {number} -", 30)

    first = (
        line("Hydrides", 730, 14)
        + line("A rare-earth alloy takes up hydro-", 700)
        + line("gen, and the best-known rare-", 688)
        + line("earth alloy of them all is the one of", 676)
        + line("A footnote.", 80, 8)
    )
    second = line("La and Ni, which is rather costly.", 700)
    [passage] = read("a.pdf", pdf(page(1, first), page(2, second)))
    assert (passage.heading, passage.place) == ("Hydrides", "pages 1-2")
    assert passage.text == (
        "A rare-earth alloy takes up hydrogen, and the best-known rare-earth alloy of them all is the one of "
        "La and Ni, which is rather costly.\nA footnote."
    )


def test_a_pdf_joins_chinese_lines_and_mends_look_alikes(read):
    page = line("稀\u2f1f元素共有", 700) + line("十七种。", 688) + line("A \ufb01ne powder.", 650)
    assert texts(read("a.pdf", pdf(page))) == ["稀土元素共有十七种。\nA fine powder."]


@pytest.mark.parametrize(
    "page",
    [
        line("It is 10", 700) + line("3", 704, 7, 81) + line(" kg of H", 700, 10, 85) + line("2", 698, 7, 120),
        "BT /L 10 Tf 50 700 Td (It is 10) Tj /L 7 Tf 4 Ts (3) Tj /L 10 Tf 0 Ts ( kg of H) Tj /L 7 Tf -2 Ts (2) Tj ET",
        "BT /L 10 Tf 50 700 Td (It is 10) Tj /L 7 Tf 31 4 Td (3) Tj /L 10 Tf 4 -4 Td ( kg of H) Tj "
        "/L 7 Tf 35 -2 Td (2) Tj ET",
    ],
)
def test_a_pdf_keeps_scripts_by_their_size_and_rise(read, page):
    assert texts(read("a.pdf", pdf(page))) == ["It is 10³ kg of H₂"]


def test_a_pdf_names_its_pages_without_text(read):
    assert texts(read("a.pdf", pdf(line("Cerium is a metal.", 700), "", password=""))) == ["Cerium is a metal."]
    assert "no text on page 2" in read.notices[0]


def swollen_word_file():
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("word/document.xml", b" " * (51 << 20))
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.pdf", lambda: pdf(""), "may be a scan"),
        ("a.pdf", lambda: pdf(line("Secret.", 700), password="x"), "encrypted"),
        ("a.pdf", lambda: pdf(" " * (9 << 20)), "page 1 unpacks to over 8 MB"),
        ("a.pdf", lambda: "plain text", "no PDF"),
        ("a.docx", lambda: b"\xd0\xcf\x11\xe0", "has a password"),
        ("a.docx", lambda: "plain text", "no Word document"),
        ("a.docx", swollen_word_file, "50 MB of XML"),
        ("a.txt", lambda: b"a" * (9 << 20), "over 8 MB"),
        ("a.md", lambda: "# A heading", "no running text"),
        ("a.doc", lambda: "x", "unknown format"),
    ],
)
def test_what_cannot_be_read_is_refused_by_name(read, name, content, message):
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        read(name, content())
