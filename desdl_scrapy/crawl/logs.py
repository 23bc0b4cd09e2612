"""What a run logs: little by default, and never a secret."""

import logging
import traceback
from typing import Any

from scrapy.exceptions import DropItem
from scrapy.logformatter import LogFormatter

from desdl_scrapy.errors import DesdlError, Keep
from desdl_scrapy.script.secrets import Secrets


class NothingToOutput(DropItem):
    """An item ends here in the ordinary course of things, so nothing is logged."""


class QuietFormatter(LogFormatter):
    def __init__(self) -> None:
        self._faults: set[tuple[type, str]] = set()

    def item_error(self, item: Any, exception: BaseException, *args: Any, **kwargs: Any) -> Any:
        """A pipeline's fault shows its traceback once. The summary has each page that it failed."""
        fault = type(exception), "".join(traceback.format_tb(exception.__traceback__)[-1:])
        is_known = fault in self._faults or isinstance(exception, DesdlError | Keep)
        self._faults.add(fault)
        entry = super().item_error(item, exception, *args, **kwargs)
        return entry | {"level": logging.DEBUG} if is_known else entry

    def dropped(self, item: Any, exception: BaseException, *args: Any, **kwargs: Any) -> Any:
        if isinstance(exception, NothingToOutput):
            return None
        return super().dropped(item, exception, *args, **kwargs)


def quieten_logs() -> None:
    level = min((handler.level for handler in logging.root.handlers), default=1)
    # Scrapy has every record built, two for each page, and only then drops it by its level.
    logging.disable(level - 1)
    if level > logging.INFO:  # these only repeat, with a traceback, what the summary says
        for name in ("downloadermiddlewares.robotstxt", "core.downloader.handlers.http11"):
            logging.getLogger(f"scrapy.{name}").disabled = True


def quieten_closing() -> None:
    """Scrapy closes a spider that failed to open, and logs a traceback for each unopened part."""
    for name in ("core.engine", "utils.signal"):
        logging.getLogger(f"scrapy.{name}").disabled = True


def redact_logs(secrets: Secrets) -> None:
    """Every record of every library passes here, before any handler sees it."""
    make_record = logging.getLogRecordFactory()

    def make_redacted(*args: Any, **kwargs: Any) -> logging.LogRecord:
        record = make_record(*args, **kwargs)
        record.msg, record.args = secrets.redact(record.getMessage()), None
        if record.exc_info and record.exc_info[1]:
            trace = "".join(traceback.format_exception(*record.exc_info)).rstrip()
            record.exc_info, record.exc_text = None, secrets.redact(trace)
        return record

    logging.setLogRecordFactory(make_redacted)
