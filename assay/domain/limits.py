"""How large input may be. An item and its reply must fit in one gRPC message together."""

KB = 1024
MB = 1024 * KB

ITEM_BYTES = 512 * KB
REPLY_BYTES = 2 * MB
# JSON escapes make a row several times longer than the text it holds.
ROW_CHARACTERS = 16 * MB
NAME_CHARACTERS = 200
NESTING = 32
COLUMNS = 1000
LABEL_COUNT = 1000
TITLE_LINES = 20
LAST_REPEAT = 4095
# Lists or objects of rows in one JSON or YAML document.
GROUPS = 10_000
FOLDER_FILES = 10_000
# What one YAML anchor may stand for, and all of a document's together.
ANCHOR_SIZE = 2 * MB
ANCHORS_SIZE = 16 * MB
# Past their allowance, aliases and compression may multiply a file's size only so many times.
ALIAS_ALLOWANCE = 4 * MB
ALIAS_FACTOR = 100
PARQUET_ALLOWANCE = 256 * MB
PARQUET_FACTOR = 1000
GZIP_ALLOWANCE = 256 * MB
GZIP_FACTOR = 100

MAX_LABELS = 200_000
"""In one call, so that they fit one message."""
