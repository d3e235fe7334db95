"""Writes pictures.xlsx, of 24 items about drawn pictures, and swapped.xlsx, where each has the next item's picture.

A model that sees its pictures beats chance (25%) on the first workbook only. To try SmolVLM-256M-Instruct, copy it to
./smolvlm and set `do_image_splitting` to false in its preprocessor_config.json, which saves time:

    python -m benchmarks.pictures
    transformers serve ./smolvlm --port 8937 --dtype=float32
    assay run pictures.xlsx --model ./smolvlm --base-url http://127.0.0.1:8937/v1 --max-tokens 16 --temperature 0
"""

import random
from io import BytesIO

from openpyxl import Workbook
from openpyxl.drawing.image import Image as Drawing
from PIL import Image, ImageDraw, ImageFont

GROUPS = {
    "What colour is the disc?": ["red", "green", "blue", "yellow", "purple", "black"],
    "Which word is written here?": ["iron", "water", "neon", "salt", "gold", "acid"],
    "Which number is written here?": ["17", "42", "85", "360", "273", "96"],
    "How many corners has the shape?": ["0", "3", "4", "5", "6", "8"],
}


def drawn(group: int, answer: str) -> Drawing:
    image, file = Image.new("RGB", (256, 256), "white"), BytesIO()
    pen = ImageDraw.Draw(image)
    if group in (1, 2):
        pen.text((128, 128), answer, "black", ImageFont.load_default(80), anchor="mm")
    elif group == 0 or answer == "0":
        pen.circle((128, 128), 90, answer if group == 0 else "grey")
    else:
        pen.regular_polygon((128, 128, 100), int(answer), fill="grey")
    image.save(file, "PNG")
    return Drawing(file)


def write(name: str, shift: int) -> None:
    book, rng = Workbook(), random.Random(0)
    sheet = book.worksheets[0]
    sheet.append(["question", "A", "B", "C", "D", "answer", "image"])
    for group, (question, answers) in enumerate(GROUPS.items()):
        for number, answer in enumerate(answers):
            options = rng.sample([other for other in answers if other != answer], 3)
            options.insert(key := sheet.max_row % 4, answer)
            sheet.append([question, *options, "ABCD"[key]])
            sheet.row_dimensions[sheet.max_row].height = 200
            sheet.add_image(drawn(group, answers[(number + shift) % len(answers)]), f"G{sheet.max_row}")
    book.save(name)


if __name__ == "__main__":
    write("pictures.xlsx", 0)
    write("swapped.xlsx", 1)
