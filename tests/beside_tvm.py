"""What tests of the evaluator run in another process, since pytest's own never imports TVM."""

import itertools


def evaluate(source, threads, inputs=(), asynchronous=False):
    """The outputs as lists and the message of each violation, or else why the evaluator cannot say."""
    import numpy as np
    import tvm
    from tvm.script import tirx

    from repro.compilers.tvm.evaluator import TranslatedProgram
    from repro.compilers.tvm.evaluator.machine import ThreadModel, Undecided
    from repro.compilers.tvm.ir.nodes import parameter_buffers

    function = tvm.script.from_source(source, {"T": tirx})
    buffers = parameter_buffers(function)
    arrays = {at: np.array(values, str(buffers[at].dtype)) for at, values in enumerate(inputs)}
    try:
        program = TranslatedProgram(function, model=ThreadModel[threads], asynchronous=asynchronous)
        found = program.run(arrays, [list(map(int, buffer.shape)) for buffer in buffers])
    except Undecided as reason:
        return None, str(reason)
    messages = {kind: each.message for kind, each in found.violations.items()}
    return [output.tolist() for output in found.outputs.values()], messages


def judge_large(source, threads, seen_wrong=None):
    """What the verifier finds in a function of A and B, where B should be all 7, or why it cannot say."""
    import numpy as np
    import tvm
    from tvm.script import tirx

    from repro.compilers.tvm.cause.snapshots import Snapshot
    from repro.compilers.tvm.cause.verifier import Verifier
    from repro.compilers.tvm.evaluator.machine import ThreadModel, Undecided
    from repro.compilers.tvm.lowering.functions import parameters_of
    from repro.model.arrays import pack

    function = tvm.script.from_source(source, {"T": tirx})
    snapshot = Snapshot("workload", "workload", function, threads=ThreadModel[threads])
    given, output = parameters_of(function, {})
    output |= {"expected": pack(np.full(output["shape"], 7, output["dtype"])), "seen_wrong": seen_wrong}
    verifier = Verifier(snapshot, [given | {"values": {"low": 1, "high": 1}}, output], 0, {}, False)
    try:
        return {kind: each.message for kind, each in verifier.validate(snapshot).items()}
    except Undecided as reason:
        return str(reason)


def whole_and_sliced(workload, steps):
    """After each step, one element of the output from a whole run and from its slice, with their costs."""
    import random

    from repro.compilers.tvm.cause.search import distinct
    from repro.compilers.tvm.cause.snapshots import SnapshotRecorder
    from repro.compilers.tvm.cause.verifier import Verifier
    from repro.compilers.tvm.ir.nodes import cuda_target
    from repro.compilers.tvm.lowering.expand import expand
    from repro.compilers.tvm.lowering.functions import function_for, parameters_of

    function, target, chance = function_for(workload), cuda_target("sm_90"), random.Random(0)
    recorder = SnapshotRecorder(function)
    recorder.record(expand(function, steps[0], target) if len(steps) == 1 else steps, target, {})
    verifier = Verifier(recorder.snapshots[0], parameters_of(function, {}), 0, {}, False)
    (output,), rows = verifier.outputs, []
    for snapshot in distinct(recorder.snapshots)[::-4]:
        whole = verifier.evaluation(snapshot, None)
        index = chance.randrange(whole.outputs[output].size)
        runs = whole, verifier.evaluation(snapshot, ((output, index),))
        rows.append(
            [(float(it.outputs[output].flat[index]), list(it.violations), it.statements) for it in runs]
        )
    return rows


def behave_alike(*sources):
    import tvm
    from tvm.script import tirx

    from repro.compilers.tvm.evaluator import TranslatedProgram

    functions = (tvm.script.from_source(each, {"T": tirx}) for each in sources)
    return len({TranslatedProgram(each).behaviour() for each in functions}) == 1


def violations_at_each_step(workload, steps, options, parameters, seed, tolerance):
    """Each step that changes the program, with what the evaluator finds wrong after it."""
    from repro.compilers.tvm.cause.search import distinct
    from repro.compilers.tvm.cause.snapshots import SnapshotRecorder
    from repro.compilers.tvm.cause.verifier import Verifier
    from repro.compilers.tvm.evaluator.machine import TooLarge
    from repro.compilers.tvm.ir.nodes import cuda_target
    from repro.compilers.tvm.lowering.functions import function_for

    recorder = SnapshotRecorder(function_for(workload))
    recorder.record(steps, cuda_target("sm_90"), {"config": dict.fromkeys(options, True)})
    assert recorder.error is None, recorder.error
    asynchronous, sizes = "tirx.use_async_copy" in options, workload.get("sizes")
    verifier = Verifier(recorder.snapshots[0], parameters, seed, tolerance, asynchronous, sizes)
    try:
        return [
            (each.name, {kind: it.message for kind, it in verifier.validate(each).items()})
            for each in distinct(recorder.snapshots)
        ]
    except TooLarge:
        return None


def drawn_cases(family, seed, count):
    from generators.drawing import draw_forever
    from generators.families import load_families

    drawn = draw_forever(load_families([family]), seed, "test")
    return [each.draw.case for each in itertools.islice(drawn, count)]


def first_bad_step_among(kinds):
    """`kinds` has a string for each snapshot, with a letter for each violation; w is one stray write."""
    from repro.compilers.tvm.cause.search import first_bad_step
    from repro.compilers.tvm.evaluator.machine import Violation

    def verify(at):
        return {
            kind: Violation(kind, "", dropped_writes=kinds[at].count("w") * (kind == "w"))
            for kind in kinds[at]
        }

    return first_bad_step(range(len(kinds)), verify)


def is_the_module_of(script, graph):
    import runpy

    import tvm_ffi

    from repro.compilers.tvm.lowering.graph_module import built_graph

    return tvm_ffi.structural_equal(runpy.run_path(script)["Module"], built_graph(graph)[0])
