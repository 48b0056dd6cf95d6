"""test_regression.py: a short test for TVM's own suite. `writer.regression_for` is the way in."""
