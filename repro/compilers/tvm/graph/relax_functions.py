"""Reading Relax functions, and making them return other values."""

from collections.abc import Sequence

from tvm import relax

from repro.compilers.tvm.ir.nodes import Node, kind


def bindings_of(function: Node) -> list[Node]:
    """Return the function's top-level bindings, in program order."""
    return [binding for block in function.body.blocks for binding in block.bindings]


def type_of(expression: Node) -> Node:
    return getattr(expression, "struct_info_", None) or getattr(expression, "ty", None)


def is_tensor(expression: Node) -> bool:
    return kind(type_of(expression)) in ("TensorType", "TensorStructInfo")


def dtypes_in(function: Node) -> set[str]:
    variables = [*function.params, *(binding.var for binding in bindings_of(function))]
    return {str(type_of(each).dtype) for each in variables if is_tensor(each)}


def returning(module: Node, variables: Sequence[Node]) -> Node:
    """Return a copy of the module whose `main` returns these of its variables, and computes nothing else."""
    main, builder = module["main"], relax.BlockBuilder(module.clone())
    renamed: dict[Node, Node] = {}
    blocks = []
    for block in main.body.blocks:
        shown = {each.var for each in block.bindings}.intersection(variables)
        renamed |= {var: relax.Var("shown", type_of(var)) for var in shown}
        blocks.append(type(block)([*block.bindings, *(relax.VarBinding(renamed[var], var) for var in shown)]))
    body = relax.SeqExpr(blocks, relax.Tuple([renamed[var] for var in variables]))
    function = relax.Function(main.params, builder.normalize(body), None, main.is_pure, main.attrs)
    changed = module.clone()
    del changed["main"]
    changed["main"] = relax.analysis.remove_all_unused(function)
    return changed
