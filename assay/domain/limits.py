"""How large input may be. An item and its reply must fit in one gRPC message together."""

KB = 1024
MB = 1024 * KB

ITEM_BYTES = 512 * KB
REPLY_BYTES = 2 * MB
# All of one submission's together.
SYSTEM_PROMPT_BYTES = 512 * KB
# Pictures travel apart from their items.
PICTURE_BYTES = 20 * MB
PICTURE_PIXELS = 50_000_000
ITEM_PICTURES = 20
# JSON escapes make a row several times longer than the text it holds.
ROW_CHARACTERS = 16 * MB
NAME_CHARACTERS = 200
NESTING = 32
COLUMNS = 1000
LABEL_COUNT = 1000
TITLE_LINES = 20
LAST_REPEAT = 4095
FOLDER_FILES = 10_000
# These formats are parsed whole. YAML's parser takes about 60 times a file's size in memory, and JSON's about 7.
JSON_BYTES = 1024 * MB
YAML_BYTES = 64 * MB
# Unpacked.
WORKBOOK_BYTES = 1024 * MB
# Past their allowance, aliases and compression may multiply a file's size only so many times.
ALIAS_ALLOWANCE = 4 * MB
ALIAS_FACTOR = 100
PARQUET_ALLOWANCE = 256 * MB
PARQUET_FACTOR = 1000
GZIP_ALLOWANCE = 256 * MB
GZIP_FACTOR = 100
WORKBOOK_ALLOWANCE = 32 * MB
# Real sheets pack 5 to 50 times, and deflate can reach 1,000.
WORKBOOK_FACTOR = 250

MAX_LABELS = 200_000
"""In one call, so that they fit one message."""
