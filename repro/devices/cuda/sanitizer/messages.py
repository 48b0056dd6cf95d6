"""What the launcher tells its session, on the stream that also carries the sanitizer's reports."""

from repro.model.kernel import Data

MARK = b"\0"  # begins the line of a message; the sanitizer prints only text


class Placed(Data, frozen=True, tag=True):
    """The buffers are allocated, and the launches begin."""

    addresses: dict[str, int]


class Finished(Data, frozen=True, tag=True):
    """Every report on this kernel has been printed."""

    error: str | None = None  # why the launches did not all run
    is_spent: bool = False  # CUDA failed, and the context may be lost
