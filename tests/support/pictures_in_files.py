"""Small pictures, and workbooks that hold them."""

import base64
from io import BytesIO

from openpyxl import Workbook
from openpyxl.drawing.image import Image as Drawing
from PIL import Image


def png(colour, size=(8, 8), format="PNG"):
    file = BytesIO()
    Image.new("RGB", size, colour).save(file, format)
    return file.getvalue()


def uri(data):
    return f"data:image/png;base64,{base64.b64encode(data).decode()}"


def workbook(rows, pictures):
    """`pictures` are pairs of an address or an anchor, and bytes."""
    book = Workbook()
    for row in rows:
        book.active.append(row)
    for anchor, data in pictures:
        book.active.add_image(Drawing(BytesIO(data)), anchor)
    return book
