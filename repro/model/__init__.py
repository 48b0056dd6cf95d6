"""The project's vocabulary as plain data. It imports nothing else of ours.

This file stays empty of imports: the lowering worker, which has no msgspec, uses `errors`,
`primitives`, `allowlist`, `limits`, `arrays`, `soundness` and `messages.lowering`.
"""
