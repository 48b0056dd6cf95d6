"""Write an interpreter whose TVM has one regression, and print its path for --tvm-python."""

import argparse
from pathlib import Path

from . import MUTANTS, interpreter_for


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.mutants",
        description=__doc__,
        epilog="\n".join(f"{each.name}: {each.description}" for each in MUTANTS.values()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("name", metavar="NAME", choices=MUTANTS)
    parser.add_argument("folder", metavar="FOLDER", type=Path)
    options = parser.parse_args()
    try:
        print(interpreter_for(options.name, options.folder))
    except (OSError, ValueError) as error:
        parser.error(f"cannot write into {options.folder}: {error}")


if __name__ == "__main__":
    main()
