"""Limits that keep triage's time linear and its memory bounded, whatever the input."""

from repro.model.limits import MIB

CHUNK_BYTES = 1 * MIB
LINE_BYTES = 8 * MIB  # a database's workload is one line, and may embed constants
RECORD_BYTES = 4 * MIB  # of many lines; a failed Winograd trial prints about 40 KiB
DECOMPRESSED_BYTES = 8192 * MIB  # for each gzipped file
JSON_DEPTH = 200  # records nest about ten deep
FINDINGS = 250_000  # later failures are counted, and listed only if they are suspects
SUSPECTS_PAST_FINDINGS = 20_000
UNREADABLE = 10_000  # later ones are counted
TASKS = 20_000  # later ones share one tally
DETAIL_BYTES = 32 * MIB  # knobs, steps and TVMScript kept for output and replay, compressed
MESSAGE_CHARS = 240
