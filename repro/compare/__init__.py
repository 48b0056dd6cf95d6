"""Differential testing of two builds of TVM: what fails on only one of them, and which step is to blame."""
