"""Translating a reduction across threads, and an asynchronous copy."""

from repro.compilers.tvm.evaluator.expressions import Expressions
from repro.compilers.tvm.evaluator.scope import Dtype, Scope
from repro.compilers.tvm.ir.nodes import Node, kind, loaded_buffer, op_name


def allreduce(scope: Scope, expressions: Expressions, reducer: Node, call: Node) -> list[str]:
    size, *rest = call.args
    count = int(size)
    condition, targets, variables = rest[count], rest[count + 1 : 2 * count + 1], rest[2 * count + 1 :]
    values = ", ".join(map(expressions.scalar, rest[:count]))
    nothing = ", ".join(map(expressions.scalar, reducer.identity_element))
    # UnifyThreadBinding may cast an axis to another width, and a later pass takes the cast off again.
    reduced = {expressions.scalar(each.value if kind(each) == "Cast" else each) for each in variables}
    axes = tuple(axis for axis in range(3) if f"thread.index[{axis}]" in reduced)
    with scope.nested():
        names = [scope.fresh("x") for _ in range(2 * count)]
        for variable, name in zip([*reducer.lhs, *reducer.rhs], names, strict=True):
            scope.define(variable, [name])
        combine = f"lambda {', '.join(names)}: [{', '.join(map(expressions.scalar, reducer.result))}]"
    offer = f"([{values}] if {expressions.scalar(condition)} else [{nothing}], {axes}, {combine})"
    lines = [f"totals = {scope.meet(scope.fresh(''), 'Block.reduce', offer)}"]
    for position, target in enumerate(targets):
        total = [f"totals[{position}]"]
        lines += expressions.store(loaded_buffer(target), list(target.indices), total, False)
    return lines


def copy(scope: Scope, expressions: Expressions, call: Node) -> list[str]:
    """Translate cp.async, which writes zeros where its predicate is false."""
    width = Dtype.of(call).width
    arguments, scope.checks_alignment = list(call.args), True
    size, wanted = int(arguments[4]), expressions.scalar(arguments[5]) if arguments[5:] else "True"
    ends, lines = [], []
    for name, (address, index), is_target in (("to", arguments[:2], True), ("of", arguments[2:4], False)):
        if (pointer := expressions.pointer(address)) is None:
            return [expressions.unknown("the address of an asynchronous copy")]
        site = scope.site(address.args[0] if op_name(address) else address, [index], is_target)
        lines.append(f"{name} = {pointer.offset}+{expressions.scalar(index)}*{pointer.width}")
        test = f"may_copy({site}, {name}, {size}, {pointer.storage.size})"
        lines.append(f"{name}_is_valid = " + (test if is_target else f"{wanted} and {test}"))
        ends.append((pointer, site))
    (target, written), (source, read) = ends
    for offset in range(0, size, width):
        value = expressions.read(source, f"of+{offset}", width, read)
        value = f"({value} if of_is_valid else UNSET if {wanted} else 0)"
        write = expressions.write(target, f"to+{offset}", width, value, written, True)
        lines.append(f"if to_is_valid: {write}")
    return lines
