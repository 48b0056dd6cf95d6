"""Workers, deadlines, memory caps and killing. It knows nothing of kernels.

The harness starts a *host*: a fresh, single-threaded interpreter that plays a cell's parent. The host
starts *workers* by fork, spawn or forkserver, and the harness talks JSON to each worker directly.
`entry`, `hosting`, `serving` and `parent_pipe` run in those processes, on the standard library alone.
"""
