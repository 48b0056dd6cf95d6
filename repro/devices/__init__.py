"""The devices on which kernels are built and run, one folder each. `protocol` defines a Device."""
