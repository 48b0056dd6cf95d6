"""TVM evaluates TVMScript and index maps as Python, so their syntax trees are checked first."""

import ast
import re
from collections.abc import Iterable

from repro.model import limits
from repro.model.errors import InputError

# These annotations carry source code that TVM compiles into the module.
CODE_CARRYING_KEY = "pragma_import"

_DTYPE = re.compile(r"(u?int(8|16|32|64)|b?float(16|32|64)|bool)(x\d+)?")
# Nothing here reaches outside the function: no extern, packed or LLVM calls, no raw pointers.
_TIR_NAMES = frozenset(
    """prim_func func_attr Buffer handle match_buffer sblock sblock_attr sblock_alloc_buffer alloc_buffer
    reads writes where init grid serial parallel vectorized unroll thread_binding
    axis.spatial axis.reduce axis.opaque axis.scan axis.remap axis.S axis.R let evaluate target
    Cast cast Select if_then_else min max min_value max_value floordiv floormod truncdiv truncmod ceildiv
    Add Sub Mul Div Mod FloorDiv FloorMod Min Max EQ NE LT LE GT GE And Or Not Broadcast Ramp likely
    abs fabs exp exp2 exp10 log log2 log10 log1p sqrt rsqrt pow sigmoid tanh erf sin cos tan
    floor ceil round nearbyint trunc fmod isnan shift_left shift_right
    bitwise_and bitwise_or bitwise_xor bitwise_not q_multiply_shift""".split()  # noqa: SIM905
)
_MODULE_NAMES = frozenset({"I.ir_module", "I.module_attrs"})
_RESERVED = frozenset({"T", "I", "range"})
_PLAIN_NODES = (
    *(ast.Expr, ast.Pass, ast.Tuple, ast.List, ast.Dict, ast.Subscript, ast.Slice, ast.keyword),
    *(ast.BoolOp, ast.UnaryOp, ast.Compare, ast.boolop, ast.unaryop, ast.expr_context),
    *(ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.BitAnd, ast.BitOr, ast.BitXor),
    *(ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE),
)
_INDEX_NODES = (ast.Tuple, ast.List, ast.BinOp, ast.UnaryOp, ast.USub, ast.Load)
_INDEX_OPERATORS = (ast.Add, ast.Sub, ast.Mult, ast.FloorDiv, ast.Mod, ast.BitXor, ast.BitAnd)


def check_tvmscript(text: str) -> None:
    """Raise InputError unless `text` is one TIR function, or a module of them, and nothing more."""
    tree = _parse(text, "TVMScript")
    if len(tree.body) != 1 or not isinstance(tree.body[0], ast.FunctionDef | ast.ClassDef):
        raise InputError("TVMScript must be exactly one function or one module class")
    _check(tree.body[0], set())


def check_index_map(text: str) -> None:
    """Raise InputError unless `text` is a lambda of arithmetic over its own parameters."""
    body = _parse(text, "an index map").body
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


def _parse(text: str, what: str) -> ast.Module:
    limits.require_at_most(f"the length of {what}", len(text), limits.TVMSCRIPT_BYTES)
    try:
        tree = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise InputError(f"{what} is not valid Python: {error}") from None
    level: list[ast.AST] = [tree]
    for _ in range(limits.SYNTAX_DEPTH):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
    if level:
        raise InputError(f"{what} nests deeper than the limit of {limits.SYNTAX_DEPTH}")
    return tree


def _check(node: ast.AST, bound: set[str]) -> None:
    """Names are tracked in order and by scope, since an unbound one would reach Python's builtins."""
    match node:
        case ast.ClassDef(bases=[], keywords=[]) if _decorated_with(node, "I.ir_module"):
            _check_all(node.body, set())
        case ast.FunctionDef() if _decorated_with(node, "T.prim_func") and _only_positional(node.args):
            annotations = [argument.annotation for argument in node.args.args]
            _check_all([*node.decorator_list, *annotations, node.returns], set())
            _check_all(node.body, {_new_name(node, argument.arg) for argument in node.args.args})
        case ast.For(orelse=[]):
            _check(node.iter, bound)
            inner = set(bound)
            _bind(node.target, inner)
            _check_all(node.body, inner)
        case ast.With() if not any(item.optional_vars for item in node.items):
            _check_all([*(item.context_expr for item in node.items), *node.body], set(bound))
        case ast.If():
            _check_all([node.test, *node.body], set(bound))
            _check_all(node.orelse, set(bound))
        case ast.Assign(targets=[target]) if not _is_sequence(node.value):
            _check(node.value, bound)
            _bind(target, bound)
        case ast.AnnAssign(value=ast.expr() as value) if not _is_sequence(value):
            _check_all([node.annotation, value], bound)
            _bind(node.target, bound)
        case ast.Call() if _is_allowed_name(node.func) or _dotted(node.func) == "range":
            _check_all([*node.args, *node.keywords], bound)
        case ast.Attribute() if _is_allowed_name(node):
            pass
        case ast.Name() if node.id in bound:
            pass
        case ast.Constant() if CODE_CARRYING_KEY not in str(node.value):
            pass
        case ast.BinOp() if not _repeats_a_sequence(node):
            _check_all(ast.iter_child_nodes(node), bound)
        case _ if isinstance(node, _PLAIN_NODES):
            _check_all(ast.iter_child_nodes(node), bound)
        case _:
            raise _refusal(node)


def _check_all(nodes: Iterable[ast.AST | None], bound: set[str]) -> None:
    for node in nodes:
        if node is not None:
            _check(node, bound)


def _bind(target: ast.expr, bound: set[str]) -> None:
    if isinstance(target, ast.Name):
        bound.add(_new_name(target, target.id))
    elif isinstance(target, ast.Tuple | ast.List):
        for element in target.elts:
            _bind(element, bound)
    elif isinstance(target, ast.Subscript) and isinstance(target.value, ast.Name):
        _check(target, bound)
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
    name = _dotted(node)
    prefix, _, rest = name.partition(".")
    return name in _MODULE_NAMES or (prefix == "T" and (rest in _TIR_NAMES or bool(_DTYPE.fullmatch(rest))))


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


def _is_sequence(node: ast.AST) -> bool:
    is_text = isinstance(node, ast.Constant) and isinstance(node.value, str | bytes)
    return is_text or isinstance(node, ast.List | ast.Tuple | ast.Dict)


def _repeats_a_sequence(node: ast.AST) -> bool:
    """`[0] * 9999999999` is arithmetic to the parser and an allocation to Python."""
    return isinstance(node, ast.BinOp) and (_is_sequence(node.left) or _is_sequence(node.right))


def _show(node: ast.AST) -> str:
    text = ast.unparse(node).partition("\n")[0][:60]
    return f"`{text}`" if text else f"the operator {type(node).__name__}"


def _refusal(node: ast.AST) -> InputError:
    where = f", line {node.lineno}" if hasattr(node, "lineno") else ""
    return InputError(f"TVMScript{where}: {_show(node)} is not on the allow-list")
