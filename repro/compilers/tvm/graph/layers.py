"""Which layers of a model each of its TIR functions computes."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence

from tvm import relax

from repro.compilers.tvm.graph.framework import Imported
from repro.compilers.tvm.graph.relax_functions import bindings_of
from repro.compilers.tvm.ir.nodes import Node, kind

# It is given a binding, its value's number, the numbers of its operands, and the function that computes it.
Visit = Callable[[Node, Hashable, Sequence[Hashable], str], None]


def layers_by_variable(imported: Sequence[Imported]) -> dict[Node, str]:
    """Return the layer of each binding. One that is no operator's result belongs to the next that is."""
    found: dict[Node, str] = {}
    for each in imported:
        own = {operator.variable: operator.layer or operator.key for operator in reversed(each.operators)}
        layer = ""
        for binding in reversed(bindings_of(each.module["main"])):
            found[binding.var] = layer = own.get(binding.var, layer)
    return found


def layers_by_function(unfused: Node, fused: Node, layers: Mapping[Node, str]) -> dict[str, list[str]]:
    """Return for each function after FuseOps the first layer in each of its calls.

    FuseOps keeps no variable, so calls are matched by value numbering. A call that `layers` does not name is
    named after the weight that it reads.
    """
    named: dict[Hashable, str] = {}
    weights: dict[Hashable, str] = {}
    found: defaultdict[str, dict[Node, str]] = defaultdict(dict)

    def before(binding: Node, number: Hashable, operands: Sequence[Hashable], function: str) -> None:
        read = [weights[each] for each in operands if each in weights]
        if read and len(read) == len(operands):
            weights[number] = read[0]
        if layer := layers.get(binding.var) or next(iter(read), None):
            named.setdefault(number, layer)

    def after(binding: Node, number: Hashable, operands: Sequence[Hashable], function: str) -> None:
        if number in named:
            found[function].setdefault(binding.var, named[number])

    for name, entry in unfused.functions.items():
        if isinstance(entry, relax.Function) and "Primitive" not in entry.attrs:
            numbers = [hash((name.name_hint, at)) for at in range(len(entry.params))]
            first = int(entry.attrs.get("num_input", len(numbers)))
            weights |= {numbers[at]: _name_of(entry.params[at]) for at in range(first, len(numbers))}
            _numbered(unfused, entry, numbers, before)
            _numbered(fused, fused[name.name_hint], numbers, after)
    return {function: list(dict.fromkeys(calls.values())) for function, calls in found.items()}


def _numbered(
    module: Node,
    function: Node,
    given: Sequence[Hashable],
    visit: Visit,
    within: tuple[Node, str] | None = None,
) -> Hashable:
    """Return the value number of a function's result, and `visit` each TIR call on the way.

    Equal computations get equal numbers, and a tuple has one for each field. `within` is the binding that
    calls a fused function, with that function's name.
    """
    numbers = dict(zip(function.params, given, strict=True))

    def number(value: Node) -> Hashable:
        if kind(value) == "Tuple":
            return tuple(map(number, value.fields))
        if kind(value) == "TupleGetItem":
            whole = number(value.tuple_value)
            return whole[value.index] if isinstance(whole, tuple) else hash((whole, value.index))
        return numbers.get(value, hash(value))

    for binding in bindings_of(function):
        value = binding.value
        if kind(value) != "Call":
            numbers[binding.var] = number(value)
        elif kind(value.op) == "GlobalVar" and "Primitive" in module[value.op].attrs:
            arguments, call = list(map(number, value.args)), (binding, str(value.op.name_hint))
            numbers[binding.var] = _numbered(module, module[value.op], arguments, visit, call)
        elif len(value.args) > 1 and kind(value.args[0]) == "GlobalVar":
            callee, operands = str(value.args[0].name_hint), list(map(number, value.args[1].fields))
            numbers[binding.var] = hash((callee, *operands))
            caller, owner = within or (binding, callee)
            visit(caller, numbers[binding.var], operands, owner)
        else:
            numbers[binding.var] = hash((str(value.op), *map(number, value.args)))
    return number(function.body.body)


def _name_of(variable: Node) -> str:
    return str(getattr(variable, "name_hint", None) or variable.name)  # up to 0.25, and from 0.26
