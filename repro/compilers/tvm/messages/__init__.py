"""The requests and replies of workers that have TVM. They hold only plain data."""
