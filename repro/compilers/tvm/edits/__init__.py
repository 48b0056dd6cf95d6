"""The reducer's passes over a TVM case. They run in the harness's process, and import no TVM."""
