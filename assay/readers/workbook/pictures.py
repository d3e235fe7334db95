"""The pictures that a workbook holds, as the sheet shows them."""

import re
from functools import cached_property, partial
from io import BytesIO
from xml.etree.ElementTree import Element, fromstring
from zipfile import BadZipFile, ZipFile
from zlib import error as ZlibError

from openpyxl.packaging.relationship import Relationship, get_dependents, get_rels_path

from assay.domain.json_values import RowError
from assay.domain.limits import PICTURE_BYTES
from assay.domain.pictures import checked_picture
from assay.readers.picture_sources import encoded
from assay.readers.rows import Embedded

_WPS_NAME = re.compile(r"ID_\w+")
_WPS_PICTURES, _RICH_LINKS = "xl/cellimages.xml", "xl/richData/richValueRel.xml"
_FULL_SIZE, _DEGREE = 100_000, 60_000


class Pictures:
    """None stands for a picture whose bytes the workbook lacks, such as a linked one."""

    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._links: dict[str, dict[str, str]] = {}

    def drawn(self, picture: Element, part: str) -> Embedded | None:
        """Of a <pic> element in that part."""
        crop, turn = (_attributes(picture.find(f".//{{*}}{name}")) for name in ("srcRect", "xfrm"))
        return self._linked(part, _attributes(picture.find(".//{*}blip")).get("embed", ""), crop | turn)

    def in_cell(self, cell: Element, text: str) -> Embedded | None:
        """WPS names it in a formula. Excel numbers the cell's metadata, which leads through three more tables."""
        if name := _WPS_NAME.search(text):
            return self._wps_pictures.get(name[0])
        try:
            records, blocks, values, structures, links = self._rich_tables
            value = values[int(blocks[int(records[int(cell.attrib["vm"]) - 1].attrib["v"])].attrib["i"])]
            keys = [key.get("n") for key in structures[int(value.attrib["s"])]]
            link = links[int(value.findall("{*}v")[keys.index("_rvRel:LocalImageIdentifier")].text or "")]
        except (LookupError, ValueError):
            return None
        return self._linked(_RICH_LINKS, _attributes(link).get("id", ""), {})

    @cached_property
    def _wps_pictures(self) -> dict[str, Embedded | None]:
        return {
            _attributes(picture.find(".//{*}cNvPr")).get("name", ""): self.drawn(picture, _WPS_PICTURES)
            for picture in self._all(_WPS_PICTURES, ".//{*}pic")
        }

    @cached_property
    def _rich_tables(self) -> list[list[Element]]:
        return [
            self._all("xl/metadata.xml", "{*}valueMetadata/{*}bk/{*}rc"),
            self._all("xl/metadata.xml", "{*}futureMetadata[@name='XLRICHVALUE']//{*}rvb"),
            self._all("xl/richData/rdrichvalue.xml", "{*}rv"),
            self._all("xl/richData/rdrichvaluestructure.xml", "{*}s"),
            self._all(_RICH_LINKS, "{*}rel"),
        ]

    def _all(self, part: str, path: str) -> list[Element]:
        return fromstring(self._archive.read(part)).findall(path) if part in self._archive.NameToInfo else []

    def _linked(self, part: str, link: str, edits: dict[str, str]) -> Embedded | None:
        if part not in self._links:
            self._links[part] = {str(one.Id): one.target for one in links_of(self._archive, part)}
        if (name := self._links[part].get(link, "")) not in self._archive.NameToInfo:
            return None
        return Embedded(partial(self._read, name, edits))

    def _read(self, name: str, edits: dict[str, str]) -> bytes:
        try:
            with self._archive.open(name) as file:
                data = file.read(PICTURE_BYTES + 1)
            return _edited(data, edits) if set(edits.values()) - {"0", "false"} else data
        except (BadZipFile, ZlibError, EOFError, ValueError, OverflowError):
            raise RowError("the picture is damaged. Insert it again.") from None


def links_of(archive: ZipFile, part: str) -> list[Relationship]:
    listing = get_rels_path(part)  # type: ignore[no-untyped-call]
    return list(get_dependents(archive, listing)) if listing in archive.NameToInfo else []


def _attributes(element: Element | None) -> dict[str, str]:
    """Without their namespaces."""
    return {} if element is None else {name.rpartition("}")[2]: value for name, value in element.items()}


def _edited(data: bytes, edits: dict[str, str]) -> bytes:
    """The file keeps the whole picture, and what was cropped away may be the answer."""
    from PIL import Image, ImageOps

    part = checked_picture(data)
    left, top, right, bottom = (max(0, int(edits.get(side, 0))) / _FULL_SIZE for side in "ltrb")
    box = left * part.width, top * part.height, (1 - right) * part.width, (1 - bottom) * part.height
    image = Image.open(BytesIO(data)).crop(box).convert("RGBA")
    image.info.clear()
    for name, flip in (("flipH", ImageOps.mirror), ("flipV", ImageOps.flip)):
        if edits.get(name) in ("1", "true"):
            image = flip(image)
    turned = image.rotate(-int(edits.get("rot", 0)) / _DEGREE, expand=True, fillcolor="white")
    return encoded(turned, photo=part.media_type == "image/jpeg")
