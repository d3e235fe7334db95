"""Structured logs, on standard error."""

import logging
import sys
import threading
from contextlib import suppress

import structlog
from structlog.typing import Processor


def configure_logs(level: str, *, as_json: bool = False, **fields: str) -> None:
    """`fields` go on every line, whichever thread writes it."""
    renderer: list[Processor] = (
        [structlog.processors.format_exc_info, structlog.processors.JSONRenderer()]
        if as_json
        # Values are shown by repr, which keeps a model's line breaks and escape codes out of the log.
        # The plain traceback leaves out local variables, where a key may be.
        else [
            structlog.dev.ConsoleRenderer(
                colors=sys.stderr.isatty(),
                repr_native_str=True,
                exception_formatter=structlog.dev.plain_traceback,
            )
        ]
    )
    structlog.configure(
        processors=[
            structlog.contextvars.merge_contextvars,
            lambda _logger, _level, line: {**line, **fields},
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso", utc=True),
            *renderer,
        ],
        wrapper_class=structlog.make_filtering_bound_logger(logging.getLevelNamesMapping()[level.upper()]),
        logger_factory=lambda *_: _Lines(),
    )


def log_notice(notice: str) -> None:
    """Where a notice goes if a program that uses Assay has not asked for it."""
    structlog.get_logger().warning(notice)


class _Lines:
    def msg(self, line: str) -> None:
        # The log may be on a disk that is full, and must not end a process that holds replies.
        with suppress(OSError):
            sys.stderr.write(f"{line}\n")
            sys.stderr.flush()

    debug = info = warning = error = critical = exception = msg


def log_everything() -> None:
    """For a process of our own: other libraries' records, warnings and uncaught errors join the log."""
    # Never below warnings: at lower levels, libraries write out what they send, keys included.
    logging.basicConfig(level=logging.WARNING, handlers=[_Relay(logging.WARNING)], force=True)
    logging.captureWarnings(True)
    log = structlog.get_logger()

    def uncaught(error: BaseException | None) -> None:
        log.error("uncaught error", exc_info=error)

    sys.excepthook = lambda _kind, error, _traceback: uncaught(error)
    threading.excepthook = lambda failure: uncaught(failure.exc_value)
    sys.unraisablehook = lambda failure: uncaught(failure.exc_value)


class _Relay(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        level = logging.ERROR if record.levelno >= logging.ERROR else logging.WARNING
        try:
            message = record.getMessage()
        except (TypeError, ValueError, KeyError):
            message = str(record.msg)
        details = {"exc_info": record.exc_info} if record.exc_info else {}
        structlog.get_logger().bind(logger=record.name).log(level, message, **details)
