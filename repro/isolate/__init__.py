"""Worker processes, with deadlines and memory caps. This package knows nothing of kernels.

The harness starts a *host*: a new, single-threaded interpreter that acts as a cell's parent process. The
host starts *workers* by fork, spawn or forkserver, and the harness exchanges JSON with each directly.
`entry`, `hosting`, `serving`, `messages` and `parent_death` run there, and need only the standard library.
"""
