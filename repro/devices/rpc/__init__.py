"""A remote device: the GPU behind TVM's RPC server.

`device` is the entry point, and the toolchain is that of devices/cuda. Nothing here needs a worker, since a
kernel can crash only the server. These modules speak the RPC protocol themselves: TVM's client has no
deadlines, and cannot talk to releases before 0.21, which are all that many older devices can run.
"""
