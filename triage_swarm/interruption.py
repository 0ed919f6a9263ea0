"""Carry Ctrl-C to worker threads. Python raises it in the main thread only, which then waits for them."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

POLL_SECONDS = 0.1

# LangGraph's threads, and the agents' own, inherit the context of whoever started the run.
_pressed: ContextVar[threading.Event | None] = ContextVar("ctrl_c_pressed", default=None)


@contextmanager
def sharing_ctrl_c() -> Iterator[None]:
    """Within this block, Ctrl-C also raises KeyboardInterrupt in each worker that calls `wait`."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    if not in_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        # The signal belongs to the host program, or to an outer block.
        yield
        return
    pressed = threading.Event()

    def on_ctrl_c(*_: object) -> None:
        pressed.set()
        raise KeyboardInterrupt

    token = _pressed.set(pressed)
    signal.signal(signal.SIGINT, on_ctrl_c)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        _pressed.reset(token)


def stop_if_interrupted() -> None:
    if (pressed := _pressed.get()) and pressed.is_set():
        raise KeyboardInterrupt


def wait(event: threading.Event, seconds: float) -> bool:
    """Like `event.wait(seconds)`, but Ctrl-C ends it in any thread."""
    deadline = time.monotonic() + seconds
    while (left := deadline - time.monotonic()) > 0:
        stop_if_interrupted()
        if event.wait(min(left, POLL_SECONDS)):
            return True
    return event.is_set()
