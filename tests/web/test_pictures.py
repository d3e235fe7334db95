from assay.v1.domain_pb2 import Option
from tests.support.browser import show
from tests.support.picture_runs import finish, png, shown

WIDTHS = "(images) => Promise.all(images.map((image) => image.decode().then(() => image.naturalWidth)))"


def widths(page, within, count):
    page.wait_for_function(f"() => document.querySelectorAll('{within} img[src]').length === {count}")
    return page.eval_on_selector_all(f"{within} img", WIDTHS)


def test_pictures_stand_where_the_question_and_its_options_place_them(page, site):
    # The first takes two calls to fetch.
    pictures = [png(side, side) for side in (1100, 20, 30, 40)]
    item = shown("q", *pictures, question="Which is <image 2> like? <image 9>")
    item.type, item.references[:] = "choice", ["A"]
    item.options.extend([Option(label="A", text="<image 4>"), Option(label="B", text="this: <image 3>")])
    finish(site.client, "r", pictures, [item])

    for view, parameters in (("answer", {"model": "m", "item": "q"}), ("review", {"queue": "undecided"})):
        show(page, site.url, view, run="r", **parameters)
        assert widths(page, ".question", 4) == [1100, 20, 40, 30]
        assert widths(page, ".options", 2) == [40, 30]
        assert "<image 9>" in page.inner_text(".question")
