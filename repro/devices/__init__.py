"""Where kernels are built and run, with one folder for each device. `protocol.py` says what a Device is."""
