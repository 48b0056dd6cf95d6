"""The builder, which makes the same artifacts as LocalBuilder in workers forked from one warm parent."""

import os
import shutil
import tempfile
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import tvm
from tvm.ir.utils import derived_object
from tvm.s_tir.meta_schedule.builder import BuilderResult, PyBuilder

from repro.devices.cuda.toolchain.headers import toolkit_for_tvm
from repro.isolate.host import Host
from repro.isolate.pool import Pool
from repro.metaschedule.building import Build
from repro.metaschedule.candidates import TuningRun
from repro.metaschedule.failures import CASES_FOLDER, Failure, observe_call, record_failure
from repro.model.settings import Settings, usable_cores
from repro.model.verdict import Observation

_WORKER = "repro.metaschedule.building"
_MMA_INTRINSICS = "tvm.s_tir.tensor_intrin.cuda"  # slow to import, so only modules that need it wait
# The functions that it registers, each with the word in a module that makes TVM call it.
MMA_FUNCTIONS = {
    "tirx.index_map.shared_16x16_to_ldmatrix_32x8_layout": "mma_store",
    "tirx.index_map_m16n8k8.matrixC": "m16n8k8",
}
_LIFETIME = 50  # builds; TVM leaks memory, which is why LocalBuilder restarts for every batch


@derived_object
class Builder(PyBuilder):  # type: ignore[misc]
    """A replacement for LocalBuilder that diagnoses each failed build and adds it to `failures`.

    `cases` is the folder for failed candidates; by default, `cases` under the work directory. `arch`, such
    as "sm_87", is the architecture to compile for, in place of that of this machine's GPU.
    """

    def __init__(
        self,
        *,
        max_workers: int | None = None,
        timeout_sec: float = 30.0,
        cases: str | os.PathLike[str] | None = None,
        arch: str | None = None,
    ) -> None:
        super().__init__()
        self.failures: list[Failure] = []
        jobs = usable_cores() if max_workers is None else max_workers
        self._settings = Settings(jobs=jobs, timeout=timeout_sec, arch=arch)
        self._cases = None if cases is None else Path(cases)
        plain = Host([_WORKER], environment=toolkit_for_tvm())
        with_mma = Host([_WORKER, _MMA_INTRINSICS], environment=toolkit_for_tvm())
        self._plain, self._with_mma = (Pool(host, "fork", jobs, _LIFETIME) for host in (plain, with_mma))
        for part in (self._plain, self._with_mma, plain, with_mma):
            weakref.finalize(self, part.close)
        plain.launch()

    def build(self, build_inputs: list[Any]) -> list[Any]:
        tuning = TuningRun()
        folder = self._cases or (tuning.work_dir and tuning.work_dir / CASES_FOLDER)
        requests = [
            [str(tvm.ir.save_json(part)) for part in (each.mod, each.target)] for each in build_inputs
        ]
        with ThreadPoolExecutor(self._settings.jobs) as threads:
            outcomes = list(threads.map(lambda request: self._build(*request), requests))
        results = []
        for each, outcome in zip(build_inputs, outcomes, strict=True):
            if isinstance(outcome, Path):
                results.append(BuilderResult(str(outcome), None))
            else:
                self.failures.append(record_failure(outcome, tuning.scheduled_as(each.mod), folder))
                results.append(BuilderResult(None, self.failures[-1].message))
        return results

    def _build(self, module: str, target: str) -> Path | Observation:
        # A folder each: the tuner removes the artifact's whole folder once it is measured.
        artifact = Path(tempfile.mkdtemp(prefix="kernel-repro-build-"), "tvm_tmp_mod.tar")
        seen = None
        try:
            seen = self._attempt(module, target, artifact, fresh=False)
            if seen.outcome != "pass" and seen.rule != "deadline":
                seen = self._attempt(module, target, artifact, fresh=True)
            return artifact if seen.outcome == "pass" else seen
        finally:
            if seen is None or seen.outcome != "pass":
                shutil.rmtree(artifact.parent, ignore_errors=True)

    def _attempt(self, module: str, target: str, artifact: Path, fresh: bool) -> Observation:
        pool = self._with_mma if any(word in module for word in MMA_FUNCTIONS.values()) else self._plain
        request = Build(module, target, str(artifact), self._settings.arch)
        return observe_call(lambda: pool.ask(request, self._settings.timeout, fresh=fresh))
