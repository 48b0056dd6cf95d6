"""Running a kernel on the GPU behind TVM's RPC server.

These modules speak the server's protocol themselves. TVM's client has no deadlines, and cannot talk to a
release from before 0.21, which is all that many boards can run. They need neither TVM nor CUDA, and a kernel
can fault only the server's process, so they run in the harness's own.
"""
