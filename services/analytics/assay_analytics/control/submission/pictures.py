"""The pictures of a submission or an archive, which the server checks for itself."""

from collections.abc import Iterable

from assay.domain.json_values import RowError
from assay.domain.limits import ITEM_PICTURES, PICTURE_BYTES
from assay.domain.pictures import checked_picture, pictures_of
from assay.errors import InputError
from assay.rpc.pictures import PictureSpool
from assay.v1.domain_pb2 import Item, PictureChunk


class ReceivedPictures(PictureSpool):
    def __init__(self) -> None:
        super().__init__()
        self._arriving = bytearray()
        self.named: set[str] = set()
        """The digests in the items that were described."""

    def take(self, chunks: Iterable[PictureChunk]) -> None:
        for chunk in chunks:
            self._arriving += chunk.data
            if not chunk.more or len(self._arriving) > PICTURE_BYTES:
                data, self._arriving = bytes(self._arriving), bytearray()
                try:
                    self.add(checked_picture(data), data)
                except RowError as error:
                    raise error.at(f"Picture {len(self.parts) + 1} of the upload") from None

    def describe(self, items: Iterable[Item]) -> None:
        """Replace what the items say of their pictures with what the bytes say.

        One that the database holds must be sent all the same, or a team could learn that another has it.
        """
        for item in items:
            parts = pictures_of(item)
            if len(parts) > ITEM_PICTURES:
                raise InputError(f'The item "{item.id[:200]}" has more than {ITEM_PICTURES} pictures. Give it fewer.')
            for part in parts:
                if part.digest not in self.parts:
                    raise InputError(
                        f'The item "{item.id[:200]}" names a picture that was not sent. Send its bytes before the item.'
                    )
                part.CopyFrom(self.parts[part.digest])
                self.named.add(part.digest)
