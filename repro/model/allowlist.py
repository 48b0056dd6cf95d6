"""The allow-list for TVMScript and index maps, which TVM evaluates as Python."""

import ast
import re
from collections.abc import Iterable

from repro.model import limits, syntax
from repro.model.errors import InputError

# These annotations carry source code that TVM compiles into the module.
CODE_CARRYING_KEY = "pragma_import"

_DTYPE = re.compile(r"(u?int(4|8|16|32|64)|b?float(16|32|64)|float[468]_e\dm\d\w{0,6}|bool)(x\d+)?")
# Nothing here reaches outside the function: no extern, packed or LLVM calls, no raw pointers.
_TIR_NAMES = frozenset(
    """func_attr Buffer handle match_buffer sblock sblock_attr sblock_alloc_buffer alloc_buffer
    reads writes where init grid serial parallel vectorized unroll thread_binding
    axis.spatial axis.reduce axis.opaque axis.scan axis.S axis.R let evaluate assume
    Cast cast Select if_then_else min max min_value max_value infinity reinterpret
    floordiv floormod truncdiv truncmod ceildiv
    Add Sub Mul Div Mod FloorDiv FloorMod Min Max EQ NE LT LE GT GE And Or Not Broadcast Ramp likely
    abs fabs exp exp2 exp10 log log2 log10 log1p sqrt rsqrt pow power sigmoid erf hypot ldexp
    sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh copysign nextafter
    floor ceil round nearbyint trunc fmod isnan isinf isfinite shift_left shift_right popcount clz
    bitwise_and bitwise_or bitwise_xor bitwise_not
    launch_thread env_thread tvm_storage_sync attr alloc_shared alloc_local decl_buffer
    break_loop continue_loop fma
    q_multiply_shift q_multiply_shift_per_axis""".split()  # noqa: SIM905
)
_RESERVED = frozenset({"T", "I", "range", "TypeVar"})
# Thread axes and scopes are pasted into the generated source, and TVM evaluates a shape given as text.
_TEXT = re.compile(r"[\w .,:/\-]{0,300}", re.ASCII)
# LLVM targets also take command-line options, some of which write files.
_TARGET_KEYS = re.compile(
    r"kind|arch|tag|keys|host|m(triple|cpu|attr)|num-cores|(max|thread|l2|registers)_\w+"
)
_OPERATIONS = (
    *(ast.BinOp, ast.BoolOp, ast.UnaryOp, ast.Compare, ast.boolop, ast.unaryop),
    *(ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.BitAnd, ast.BitOr, ast.BitXor),
    *(ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE),
)
_INDEX_NODES = (ast.Tuple, ast.List, ast.BinOp, ast.UnaryOp, ast.USub, ast.Load)
_INDEX_OPERATORS = (ast.Add, ast.Sub, ast.Mult, ast.FloorDiv, ast.Mod, ast.BitXor, ast.BitAnd)


def check_tvmscript(text: str) -> None:
    """Raise InputError unless `text` is one TIR function, or a module of them, and nothing more."""
    tree = parse_within_limits(text, "TVMScript")
    *prelude, definition = tree.body or [ast.Pass()]
    declared = list(map(_declared_size, prelude))
    if None in declared or not isinstance(definition, ast.FunctionDef | ast.ClassDef):
        raise InputError("TVMScript must be exactly one function or one module class")
    sizes = set(filter(None, declared))
    if isinstance(definition, ast.ClassDef):
        _check_module(definition, sizes)
    else:
        _check_function(definition, sizes)


def check_index_map(text: str) -> None:
    """Raise InputError unless `text` is a lambda of arithmetic over its own parameters."""
    body = parse_within_limits(text, "an index map").body
    function = body[0].value if len(body) == 1 and isinstance(body[0], ast.Expr) else None
    if not isinstance(function, ast.Lambda) or not _only_positional(function.args):
        raise InputError("an index map must be a lambda with plain parameters, such as lambda i, j: (j, i)")
    parameters = {argument.arg for argument in function.args.args}
    for node in ast.walk(function.body):
        allowed = (
            (isinstance(node, _INDEX_NODES + _INDEX_OPERATORS) and not _repeats_a_sequence(node))
            or (isinstance(node, ast.Name) and node.id in parameters)
            or (isinstance(node, ast.Constant) and type(node.value) in (int, float))
        )
        if not allowed:
            raise InputError(f"an index map may hold only arithmetic on its parameters, not {_show(node)}")


def parse_within_limits(text: str, what: str) -> ast.Module:
    """Parse untrusted text, refusing a tree that is too deep to walk recursively."""
    limits.require_at_most(f"the length of {what}", len(text), limits.TVMSCRIPT_BYTES)
    try:
        tree = syntax.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise InputError(f"{what} is not valid Python: {error}") from None
    level: list[ast.AST] = [tree]
    for _ in range(limits.SYNTAX_DEPTH):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
    if level:
        raise InputError(f"{what} nests deeper than the limit of {limits.SYNTAX_DEPTH}")
    return tree


def _declared_size(statement: ast.stmt) -> str | None:
    """Return the variable that a statement such as `n = TypeVar("n")` declares, as TVM 0.27 prints them."""
    match statement:
        case ast.Assign([ast.Name(name)], ast.Call(ast.Name("TypeVar"), [ast.Constant(text)], [])) if (
            name == text
        ):
            return _new_name(statement, name)
    return None


def _check_module(module: ast.ClassDef, sizes: set[str]) -> None:
    if module.bases or module.keywords or not _decorated_with(module, "I.ir_module"):
        raise _refusal(module)
    _new_name(module, module.name)
    for member in module.body:
        match member:
            case ast.FunctionDef():
                _check_function(member, sizes)
            case ast.Expr(value=ast.Call() as call) if _dotted(call.func) == "I.module_attrs":
                _check_arguments(call, set())
            case _:
                raise _refusal(member)


def _check_function(function: ast.FunctionDef, sizes: set[str]) -> None:
    if not _decorated_with(function, "T.prim_func") or not _only_positional(function.args):
        raise _refusal(function)
    _new_name(function, function.name)
    if isinstance(decorator := function.decorator_list[0], ast.Call):
        _check_arguments(decorator, set())
    bound = set(sizes)
    for argument in function.args.args:
        if argument.annotation is not None:
            _check_value(argument.annotation, bound)
        bound.add(_new_name(function, argument.arg))
    if function.returns is not None:
        _check_value(function.returns, sizes)
    _check_body(function.body, bound)


def _check_body(body: Iterable[ast.stmt], outer: set[str]) -> None:
    """Check statements in order and by scope, since an unbound name would reach Python's builtins."""
    bound = set(outer)
    for statement in body:
        match statement:
            case ast.For(orelse=[], iter=ast.Call() as loop):
                if _dotted(loop.func) == "range":
                    _check_arguments(loop, bound)
                else:
                    _check_value(loop, bound)
                inner = set(bound)
                _bind(statement.target, inner)
                _check_body(statement.body, inner)
            case ast.With() if all(map(_binds_at_most_a_thread, statement.items)):
                inner = set(bound)
                for item in statement.items:
                    _check_value(item.context_expr, inner)
                    if item.optional_vars is not None:
                        _bind(item.optional_vars, inner)
                _check_body(statement.body, inner)
            case ast.If() | ast.While():
                _check_value(statement.test, bound)
                _check_body(statement.body, bound)
                _check_body(statement.orelse, bound)
            case ast.Assign(targets=[target], value=ast.Call() as call) if _unpacks_axes(target, call):
                _check_arguments(call, bound)
                _bind(target, bound)
            case (
                ast.Assign(targets=[target], value=value)
                | ast.AugAssign(target=ast.Subscript() as target, op=ast.Add() | ast.Mult(), value=value)
            ):
                _check_value(value, bound)
                _bind(target, bound)
            case ast.AnnAssign():
                _check_value(statement.annotation, bound)
                if statement.value is not None:
                    _check_value(statement.value, bound)
                _bind(statement.target, bound)
            case ast.Expr():
                _check_value(statement.value, bound)
            case ast.Pass() | ast.Break() | ast.Continue():
                pass
            case _:
                raise _refusal(statement)


def _check_value(node: ast.AST, bound: set[str]) -> None:
    """Refuse text and sequences as operands, so that none can be pieced together or blown up."""
    match node:
        case ast.Call() if _is_allowed_name(node.func):
            _check_arguments(node, bound)
        case ast.Call(args=[target], keywords=[]) if _dotted(node.func) == "T.target" and _is_plain(target):
            _check_argument(target, bound)
        case ast.Attribute() if _is_allowed_name(node):
            pass
        case ast.Subscript(value=ast.Name() | ast.Attribute()):
            _check_value(node.value, bound)
            _check_argument(node.slice, bound)
        case ast.Name() if node.id in bound:
            pass
        case ast.Constant(value=None | int() | float()):
            pass
        case ast.BinOp(op=ast.LShift() | ast.RShift()) if _is_bounded_shift(node):
            _check_value(node.left, bound)
            _check_value(node.right, bound)
        case _ if isinstance(node, _OPERATIONS):
            for child in ast.iter_child_nodes(node):
                _check_value(child, bound)
        case _:
            raise _refusal(node)


def _check_arguments(call: ast.Call, bound: set[str]) -> None:
    for keyword in call.keywords:
        if keyword.arg is None:
            raise _refusal(keyword)
    for argument in [*call.args, *(keyword.value for keyword in call.keywords)]:
        _check_argument(argument, bound)


def _check_argument(node: ast.expr, bound: set[str]) -> None:
    match node:
        case ast.Constant(value=str(text)) if _TEXT.fullmatch(text) and CODE_CARRYING_KEY not in text:
            pass
        case ast.Dict() if not all(isinstance(key, ast.Constant) for key in node.keys):
            raise _refusal(node)
        case ast.Tuple() | ast.List() | ast.Dict() | ast.Slice():
            for child in ast.iter_child_nodes(node):
                if isinstance(child, ast.expr):
                    _check_argument(child, bound)
        case _:
            _check_value(node, bound)


def _binds_at_most_a_thread(item: ast.withitem) -> bool:
    call = item.context_expr
    return item.optional_vars is None or (
        isinstance(call, ast.Call) and _dotted(call.func) == "T.launch_thread"
    )


def _is_bounded_shift(shift: ast.BinOp) -> bool:
    """Whether a shift is safe. Python would compute `1 << 99999999999`, but not a shift of a TIR value."""
    if isinstance(shift.right, ast.Constant):
        return shift.right.value in range(65)
    return any(isinstance(node, ast.Call | ast.Subscript | ast.Name) for node in ast.walk(shift))


def _unpacks_axes(target: ast.expr, call: ast.Call) -> bool:
    """Whether the target unpacks the list that `T.axis.remap` returns, which no one name may hold."""
    match call.args:
        case [ast.Constant(value=str(kinds)), _] if _dotted(call.func) == "T.axis.remap":
            return len(kinds) == len(getattr(target, "elts", [target]))
    return False


def _is_plain(target: ast.expr) -> bool:
    """Whether a target is a bare name, or a table of the device's properties."""
    if isinstance(target, ast.Constant):
        return " " not in str(target.value)
    return isinstance(target, ast.Dict) and all(
        isinstance(key, ast.Constant)
        and _TARGET_KEYS.fullmatch(str(key.value))
        and (key.value != "host" or _is_plain(value))
        for key, value in zip(target.keys, target.values, strict=True)
    )


def _bind(target: ast.expr, bound: set[str]) -> None:
    if isinstance(target, ast.Name):
        bound.add(_new_name(target, target.id))
    elif isinstance(target, ast.Tuple | ast.List):
        for element in target.elts:
            _bind(element, bound)
    elif isinstance(target, ast.Subscript) and isinstance(target.value, ast.Name):
        _check_value(target, bound)
    else:
        raise _refusal(target)


def _new_name(node: ast.AST, name: str) -> str:
    if name in _RESERVED or name.startswith("__"):
        raise _refusal(node)
    return name


def _dotted(node: ast.expr) -> str:
    if isinstance(node, ast.Attribute):
        return f"{_dotted(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else "?"


def _is_allowed_name(node: ast.expr) -> bool:
    prefix, _, rest = _dotted(node).partition(".")
    return prefix == "T" and (rest in _TIR_NAMES or bool(_DTYPE.fullmatch(rest)))


def _decorated_with(node: ast.FunctionDef | ast.ClassDef, name: str) -> bool:
    if len(node.decorator_list) != 1 or getattr(node, "type_params", None):
        return False
    decorator = node.decorator_list[0]
    if isinstance(node, ast.FunctionDef) and isinstance(decorator, ast.Call):
        decorator = decorator.func
    return _dotted(decorator) == name


def _only_positional(arguments: ast.arguments) -> bool:
    return not (
        arguments.posonlyargs
        or arguments.kwonlyargs
        or arguments.defaults
        or arguments.vararg
        or arguments.kwarg
    )


def _repeats_a_sequence(node: ast.AST) -> bool:
    """Whether it is like `[0] * 9999999999`, which looks like arithmetic and allocates memory."""
    return isinstance(node, ast.BinOp) and any(
        isinstance(side, ast.List | ast.Tuple) for side in (node.left, node.right)
    )


def _show(node: ast.AST) -> str:
    text = ast.unparse(node).partition("\n")[0][:60]
    return f"`{text}`" if text else f"the operator {type(node).__name__}"


def _refusal(node: ast.AST) -> InputError:
    where = f", line {node.lineno}" if hasattr(node, "lineno") else ""
    return InputError(f"TVMScript{where}: {_show(node)} is not on the allow-list")
