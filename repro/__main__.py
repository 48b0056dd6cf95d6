import sys
from pathlib import Path

# `-m` puts the current folder first, where a user's generators.py would hide our package of that name.
if sys.path[0] == str(Path.cwd()) != str(Path(__file__).parents[1]):
    sys.path.append(sys.path.pop(0))

from repro.cli.main import main

main()
