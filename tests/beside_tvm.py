"""What tests of the evaluator run in another process, since pytest's own never imports TVM."""

import itertools


def evaluate(source, threads, inputs=(), asynchronous=False):
    """The outputs as lists and the words for each harm, or else why the evaluator cannot say."""
    import numpy as np
    import tvm
    from tvm.script import tirx

    from repro.compilers.tvm.evaluator import Program
    from repro.compilers.tvm.evaluator.machine import Threads, Undecided
    from repro.compilers.tvm.ir.nodes import parameter_buffers

    function = tvm.script.from_source(source, {"T": tirx})
    buffers = parameter_buffers(function)
    arrays = {at: np.array(values, str(buffers[at].dtype)) for at, values in enumerate(inputs)}
    try:
        program = Program(function, rules=Threads[threads], asynchronous=asynchronous)
        found = program.run(arrays, [list(map(int, buffer.shape)) for buffer in buffers])
    except Undecided as reason:
        return None, str(reason)
    words = {harm: damage.words for harm, damage in found.damage.items()}
    return [output.tolist() for output in found.outputs.values()], words


def behave_alike(*sources):
    import tvm
    from tvm.script import tirx

    from repro.compilers.tvm.evaluator import Program

    return len({Program(tvm.script.from_source(each, {"T": tirx})).behaviour() for each in sources}) == 1


def harm_at_each_step(workload, steps, options, parameters, seed, tolerance):
    """Each step that changes the program, with what the evaluator finds wrong after it."""
    from repro.compilers.tvm.cause.search import distinct
    from repro.compilers.tvm.cause.snapshots import SnapshotRecorder
    from repro.compilers.tvm.cause.verifier import Examiner
    from repro.compilers.tvm.evaluator.machine import TooLarge
    from repro.compilers.tvm.ir.nodes import cuda_target
    from repro.compilers.tvm.lowering.functions import function_for

    recorder = SnapshotRecorder(function_for(workload))
    recorder.record(steps, cuda_target("sm_90"), {"config": dict.fromkeys(options, True)})
    assert recorder.error is None, recorder.error
    asynchronous, sizes = "tirx.use_async_copy" in options, workload.get("sizes")
    examiner = Examiner(recorder.snapshots[0], parameters, seed, tolerance, asynchronous, sizes)
    try:
        return [
            (each.name, {harm: damage.words for harm, damage in examiner.harm(each).items()})
            for each in distinct(recorder.snapshots)
        ]
    except TooLarge:
        return None


def drawn_cases(family, seed, count):
    from generators.drawing import draw_forever
    from generators.families import load_families

    drawn = draw_forever(load_families([family]), seed, "test")
    return [each.draw.case for each in itertools.islice(drawn, count)]


def last_turn_among(harms):
    """`harms` has a string for each snapshot, with a letter for each kind of harm; w is one stray write."""
    from repro.compilers.tvm.cause.search import last_turn
    from repro.compilers.tvm.evaluator.machine import Damage

    def examine(at):
        return {
            harm: Damage(harm, "", dropped_writes=harms[at].count("w") * (harm == "w")) for harm in harms[at]
        }

    return last_turn(range(len(harms)), examine)
