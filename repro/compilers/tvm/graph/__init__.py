"""Whole models: importing them from PyTorch or ONNX, and comparing TVM's build with the framework."""
