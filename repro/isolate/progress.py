"""What a worker says during a call: lines in a file, read only if the call is slow or lost.

A message for each stage would wake one of the harness's threads thirty times a case.
"""

import json
import os
from typing import Any

_CHUNK_BYTES = 1 << 20


def post(bulletin: int, notice: dict[str, Any]) -> None:
    """`bulletin` is a descriptor that appends."""
    os.write(bulletin, json.dumps(notice, default=vars).encode() + b"\n")


class Reader:
    """Gives each whole notice of one call once, in order."""

    def __init__(self, bulletin: int) -> None:
        self._bulletin, self._offset, self._partial = bulletin, 0, b""

    def news(self) -> list[dict[str, Any]]:
        chunks = [self._partial]
        while chunk := os.pread(self._bulletin, _CHUNK_BYTES, self._offset):
            chunks.append(chunk)
            self._offset += len(chunk)
        *lines, self._partial = b"".join(chunks).split(b"\n")
        return [json.loads(line) for line in lines]
