"""All that knows a compiler, with one folder for each. `protocol.py` says what a Compiler is."""
