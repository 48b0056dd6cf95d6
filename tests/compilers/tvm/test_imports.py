"""The lowering worker runs in users' interpreters, which have TVM and NumPy but none of our dependencies."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[3]


def test_no_module_beside_tvm_needs_msgspec():
    paths = (path.relative_to(ROOT) for path in (ROOT / "repro/compilers/tvm").glob("*/*.py"))
    own = (path for path in paths if not {"legacy", "edits"} & set(path.parts) and path.stem != "pytorch")
    names = [".".join(path.with_suffix("").parts) for path in own]
    imports = ", ".join(name.removesuffix(".__init__") for name in names)
    script = f"import sys; sys.modules['msgspec'] = None; import repro.isolate.hosting, {imports}"
    run = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
