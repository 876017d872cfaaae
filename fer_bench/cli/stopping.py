"""Ends the command at once on Ctrl-C or SIGTERM. Every file is written atomically, so there is nothing to finish."""

import os
import signal
import socket
import threading
from contextlib import suppress
from typing import NoReturn

_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_KILLED_BY_SIGNAL = 128
"""By the shell's convention, the exit status after a signal is this plus the signal's number."""
_STANDARD_ERROR = 2

_stopping = threading.RLock()


def _stop(signal_number: int, _frame: object = None) -> NoReturn:
    import psutil

    with _stopping:
        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                child.kill()
        os.write(_STANDARD_ERROR, b"\nfer-bench: stopped. Repeat the command to resume.\n")
        os._exit(_KILLED_BY_SIGNAL + signal_number)


def _wait_for_signal(signals: socket.socket) -> None:
    while received := signals.recv(1):
        if received[0] in _SIGNALS:
            _stop(received[0])


def stop_on_signals() -> None:
    """Python calls a handler only between the main thread's steps, and one step of a large fit can take minutes.

    So a thread waits for the signals too. Python tells it of them at once, through a socket.
    """
    for signal_number in _SIGNALS:
        signal.signal(signal_number, _stop)
    reader, writer = socket.socketpair()
    writer.setblocking(False)
    signal.set_wakeup_fd(writer.detach())
    threading.Thread(target=_wait_for_signal, args=(reader,), daemon=True).start()
