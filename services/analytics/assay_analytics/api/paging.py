"""Page tokens, which hold the key of the last row sent."""

from assay.errors import InputError
from assay.messages import msg


def read_token(token: str) -> int | None:
    if not token:
        return None
    if not (token.isascii() and token.isdigit() and len(token) < 19):
        raise InputError(msg("page_token is not one that this server gave out. Start again without it."))
    return int(token)
