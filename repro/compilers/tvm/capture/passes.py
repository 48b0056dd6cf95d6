"""Which of TVM's passes raised, and whether that is TVM's fault."""

import contextlib

import tvm

from repro.compilers.tvm.ir.nodes import Node, cuda_target, describe
from repro.compilers.tvm.lowering.pipeline import PassWatcher, current_context_with
from repro.compilers.tvm.messages.capture import Failure
from repro.compilers.tvm.messages.lowering import LowerReply


def failure_of(outermost: Node, module: Node, error: BaseException) -> Failure:
    """The pass is run once more under watch, since it may be a sequence of many."""
    reply = LowerReply()
    watching = current_context_with(PassWatcher((), reply, leaves_notes=False).instrument())
    with contextlib.suppress(Exception), watching:
        outermost(module)
    name = reply.running_pass or str(outermost.info.name)
    return Failure(name, describe(error), name)


def lacks_only_a_target(outermost: Node, module: Node) -> bool:
    """Whether a pass that raised goes through once a target is entered, which was the script's job."""
    if tvm.target.Target.current() is not None:
        return False
    with contextlib.suppress(Exception), cuda_target("sm_90"):
        outermost(module)
        return True
    return False
