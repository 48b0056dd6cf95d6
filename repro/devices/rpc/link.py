"""A TCP connection on which every wait has a deadline, and every error names the peer and a remedy."""

import contextlib
import socket
import struct
import threading
import time
from collections.abc import Callable, Iterator

from repro.model.errors import HarnessError

_LONGEST_TEXT = 1 << 20
_POLL_SECONDS = 0.1


class LinkError(HarnessError):
    """A server or tracker cannot be reached, has gone, or does not speak its protocol."""

    def __init__(self, reason: str, remedy: str) -> None:
        super().__init__(f"{reason}: {remedy}")
        self.reason, self.remedy = reason, remedy


class NoAnswer(LinkError):
    """The peer did not answer before the deadline."""


class Dropped(LinkError):
    """The peer ended a connection that it had accepted."""


class Link:
    """A connection that raises LinkError for any failure, with `peer` and `remedy` in the message.

    Once another thread has set `stop`, any wait raises HarnessError.
    """

    def __init__(
        self, peer: str, host: str, port: int, seconds: float, stop: threading.Event | None = None
    ) -> None:
        self._stop, self._unsent = stop, memoryview(b"")
        self.peer = f"{peer} at {f'[{host}]' if ':' in host else host}:{port}"
        self.remedy = "check the address, and that it is running"
        self.allow(seconds)
        with self._explaining(LinkError, "cannot be reached"):
            self._socket = socket.create_connection((host, port), seconds)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)

    def allow(self, seconds: float) -> None:
        """Set the one deadline for all that follows."""
        self._seconds, self._give_up = seconds, time.monotonic() + seconds

    def send(self, *parts: bytes | memoryview) -> None:
        """Send the parts, after whatever an interrupted call left unsent, so no message is cut in half."""
        self._unsent = memoryview(b"".join((self._unsent, *parts)))
        while self._unsent:
            self._unsent = self._unsent[self._transfer(self._socket.send, self._unsent) :]

    def receive(self, count: int) -> bytearray:
        content = bytearray(count)
        missing = memoryview(content)
        while missing:
            missing = missing[self._transfer(self._socket.recv_into, missing) :]
        return content

    def receive_number(self) -> int:
        return int.from_bytes(self.receive(4), "little", signed=True)

    def send_text(self, text: str) -> None:
        self.send(struct.pack("<i", len(text.encode())), text.encode())

    def receive_text(self) -> str:
        if not 0 <= (length := self.receive_number()) <= _LONGEST_TEXT:
            raise self.garbled()
        return self.receive(length).decode(errors="replace")

    def garbled(self) -> LinkError:
        return LinkError(f"{self.peer} does not speak TVM's protocol", "check the address")

    def reset_when_closed(self, reset: bool) -> None:
        """Set whether closing the socket, also by this process's death, resets the connection."""
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", reset, 0))

    def send_final(self, message: bytes, seconds: float, wait: bool) -> None:
        """Send a last message within `seconds`, even after `stop`. With `wait`, read to the end."""
        self._stop = None
        self.allow(seconds)
        with contextlib.suppress(LinkError):
            self.send(message)
            while wait:
                self.receive(_LONGEST_TEXT)

    def close(self) -> None:
        self._socket.close()

    def _transfer(self, move: Callable[[memoryview], int], content: memoryview) -> int:
        """Call `move` until it sends or receives at least one byte, and return how many."""
        with self._explaining(Dropped, "dropped the connection"):
            while not (self._stop and self._stop.is_set()):
                # Never zero: an answer that came while this process stood still is still an answer.
                left = max(self._give_up - time.monotonic(), 0.01)
                self._socket.settimeout(min(left, _POLL_SECONDS))
                try:
                    if not (moved := move(content)):
                        raise ConnectionError
                    return moved
                except TimeoutError as error:
                    if left <= _POLL_SECONDS or error.errno:  # with a number, TCP itself has given up
                        raise
        raise HarnessError("the harness is shutting down")

    @contextlib.contextmanager
    def _explaining(self, failure: type[LinkError], what: str) -> Iterator[None]:
        try:
            yield
        except TimeoutError:
            raise NoAnswer(f"{self.peer} gave no answer within {self._seconds:.3g} s", self.remedy) from None
        except (OSError, UnicodeError) as error:  # the second is for a host name that cannot be one
            cause = getattr(error, "strerror", None) or str(error)
            raise failure(f"{self.peer} {what}{f' ({cause})' if cause else ''}", self.remedy) from None
