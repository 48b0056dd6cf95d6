"""What earlier warm runs gave, so that a campaign runs no kernel twice."""

import hashlib
import threading
from collections import OrderedDict

import msgspec

from repro.check.execution import Execution

_MOST = 8192  # a few hundred bytes each


class Memo:
    """The latest executions, by a digest of all that decides them. Any thread may use it."""

    def __init__(self) -> None:
        self._executions: OrderedDict[bytes, Execution] = OrderedDict()
        self._lock = threading.Lock()

    @staticmethod
    def key(*asked: object) -> bytes:
        return hashlib.blake2b(msgspec.json.encode(asked)).digest()

    def get(self, key: bytes) -> Execution | None:
        with self._lock:
            return self._executions.get(key)

    def keep(self, key: bytes, execution: Execution) -> None:
        with self._lock:
            self._executions[key] = execution
            if len(self._executions) > _MOST:
                self._executions.popitem(last=False)
