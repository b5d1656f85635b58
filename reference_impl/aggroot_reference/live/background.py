"""Waiting, in a way that can be cancelled.

The loop is synchronous and the clients are async, so they share one event loop on a thread of its own.
"""

import atexit
import math
import time
from collections.abc import Awaitable, Callable
from concurrent import futures
from contextlib import ExitStack
from contextvars import ContextVar
from functools import cache
from threading import Event
from typing import TypeVar

from anyio.from_thread import BlockingPortal, start_blocking_portal

T = TypeVar("T")

_POLL_SECONDS = 0.02

cancel_signal: ContextVar[Event | None] = ContextVar("cancel_signal", default=None)
"""Another thread sets the event to stop the run in this context."""


class Cancelled(BaseException):
    """Like `KeyboardInterrupt`, it is no failure for `on_error`, and passes out of `Conversation.run`."""


def check_cancelled() -> None:
    if (signal := cancel_signal.get()) and signal.is_set():
        raise Cancelled


def wait_until(is_over: Callable[[float], object], seconds: float = math.inf) -> bool:
    """Whether it was over in time. `is_over` may block for the seconds that it is given."""
    deadline = time.monotonic() + seconds
    while True:
        over = is_over(_POLL_SECONDS)
        check_cancelled()
        if over or time.monotonic() >= deadline:
            return bool(over)


def sleep(seconds: float) -> None:
    wait_until(time.sleep, seconds)


def run(function: Callable[[], Awaitable[T]]) -> T:
    """If the wait ends in any other way than with its result, the task is cancelled."""
    check_cancelled()
    future = portal().start_task_soon(function)
    try:
        wait_until(lambda step: futures.wait([future], step).done)
        return future.result()
    finally:
        future.cancel()


@cache
def portal() -> BlockingPortal:
    stack = ExitStack()
    started = stack.enter_context(start_blocking_portal())
    stack.callback(started.call, started.stop, True)  # cancels what is left, which ends any MCP server
    atexit.register(stack.close)
    return started
