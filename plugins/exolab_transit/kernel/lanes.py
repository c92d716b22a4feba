"""A numba type for several numbers that the processor works on at once.

`Lanes` have the arithmetic of floats and mix with them. Comparing gives a `Mask`. LLVM maps both to
whatever vector instructions there are. Transits are too short, and their cases too many, for loops
that a compiler vectorises by itself. No lane's result depends on its neighbours.
"""

import itertools
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.datamodel import models
from numba.core.typing import templates

from exolab_transit.kernel.compiling import inline

type Lanes = Any
type Mask = Any
type Pointer = Any
"""To floats in memory. It is indexed like an array, but counts no references and knows no size."""

WIDTH = 8

_numba: Any = extending
_types: Any = types
_cgutils: Any = cgutils

_DOUBLES = ir.VectorType(ir.DoubleType(), WIDTH)
_BITS = ir.VectorType(ir.IntType(1), WIDTH)
_INT32, _INT64 = ir.IntType(32), ir.IntType(64)
_SUFFIX = f"v{WIDTH}f64"
_FUSED = ("contract",)


class _Vector(types.Type):
    def __init__(self, name: str, machine_type: Any) -> None:
        super().__init__(name)
        self.machine_type = machine_type


def _model(manager: Any, kind: _Vector) -> Any:
    return models.PrimitiveModel(manager, kind, kind.machine_type)  # type: ignore[no-untyped-call]


_numba.register_model(_Vector)(_model)
_LANES = _Vector("Lanes", _DOUBLES)
_MASK = _Vector("Mask", _BITS)
_POINTER = _types.CPointer(types.float64)
_INDEX = types.int64


def _convert(context: Any, builder: Any, value: Any, given: Any, wanted: Any) -> Any:
    if wanted != _LANES or given == _LANES:
        return context.cast(builder, value, given, wanted)
    number = context.cast(builder, value, given, types.float64)
    first = builder.insert_element(_DOUBLES(None), number, _INT32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT32, WIDTH)(None))


def _lowering(emit: Callable[..., Any], kinds: tuple[Any, ...]) -> Callable[..., Any]:
    """Code for `emit(builder, *arguments)`, in which a number is copied to all lanes if need be."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        arguments = zip(values, signature.args, kinds, strict=True)
        result = emit(builder, *(_convert(context, builder, *each) for each in arguments))
        return context.get_dummy_value() if signature.return_type == types.none else result

    return generate


def _register(function: Any, result: Any, kinds: tuple[Any, ...], emit: Callable[..., Any]) -> None:
    # Python's operators keep their meaning unless an operand is ours.
    is_operator = function.__module__ == operator.add.__module__

    class Typing(templates.AbstractTemplate):
        key = function

        def generic(self, given: tuple[Any, ...], keywords: Any) -> Any:
            ours = not is_operator or any(isinstance(kind, _Vector) for kind in given)
            return result(*given) if ours and len(given) == len(kinds) else None

    templates.infer_global(function, _types.Function(Typing))  # type: ignore[no-untyped-call]
    choices = itertools.product((_Vector, types.Number), repeat=len(kinds))
    operands = [pattern for pattern in choices if _Vector in pattern]
    for pattern in operands if is_operator else [(types.Any,) * len(kinds)]:
        _numba.lower_builtin(function, *pattern)(_lowering(emit, kinds))


def _primitive(result: Any, *kinds: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make `emit(builder, *arguments)` a function that compiled code calls without `builder`."""

    def decorate(emit: Callable[..., Any]) -> Any:
        _register(emit, result, kinds, emit)
        return emit

    return decorate


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    function = _cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}")
    return builder.call(function, arguments)


def _register_operators() -> None:
    def arithmetic(instruction: str) -> Callable[..., Any]:
        return lambda builder, a, b: getattr(builder, instruction)(a, b, flags=_FUSED)

    def comparison(symbol: str) -> Callable[..., Any]:
        return lambda builder, a, b: builder.fcmp_ordered(symbol, a, b)

    for name, code in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
        for variant in (name, f"i{name}"):
            _register(getattr(operator, variant), _LANES, (_LANES, _LANES), arithmetic(code))
    for name, symbol in {"lt": "<", "le": "<=", "gt": ">", "ge": ">="}.items():
        _register(getattr(operator, name), _MASK, (_LANES, _LANES), comparison(symbol))
    _register(operator.neg, _LANES, (_LANES,), lambda builder, a: builder.fneg(a))
    _register(operator.and_, _MASK, (_MASK, _MASK), lambda builder, a, b: builder.and_(a, b))
    _register(operator.or_, _MASK, (_MASK, _MASK), lambda builder, a, b: builder.or_(a, b))
    _register(operator.invert, _MASK, (_MASK,), lambda builder, a: builder.not_(a))


_register_operators()


def _elementwise(name: str) -> Any:
    return _primitive(_LANES, _LANES)(
        lambda builder, x: _call(builder, f"{name}.{_SUFFIX}", _DOUBLES, x)
    )


absolute, ceil, log, rint, sqrt = map(_elementwise, ("fabs", "ceil", "log", "rint", "sqrt"))


@_primitive(_LANES, _LANES)
def spread(builder: Any, number: Any) -> Any:
    """One number in every lane."""
    return number


@_primitive(_LANES)
def lane_numbers(builder: Any) -> Any:
    """0, 1, … `WIDTH` − 1."""
    return _DOUBLES([float(lane) for lane in range(WIDTH)])


@_primitive(_MASK, _INDEX)
def first(builder: Any, count: Any) -> Any:
    """The first `count` lanes."""
    counts = builder.insert_element(ir.VectorType(count.type, WIDTH)(None), count, _INT32(0))
    counts = builder.shuffle_vector(counts, counts, ir.VectorType(_INT32, WIDTH)(None))
    return builder.icmp_signed("<", counts.type(list(range(WIDTH))), counts)


@_primitive(_LANES, _MASK, _LANES, _LANES)
def where(builder: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    """`chosen` in the lanes of the mask, and `otherwise` in the rest."""
    return builder.select(mask, chosen, otherwise)


@_primitive(_LANES, _LANES, _LANES)
def maximum(builder: Any, a: Any, b: Any) -> Any:
    """The larger one, or `b` if either is NaN."""
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


@_primitive(_LANES, _LANES, _LANES)
def minimum(builder: Any, a: Any, b: Any) -> Any:
    """The smaller one, or `b` if either is NaN."""
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


@_primitive(_INDEX, _MASK)
def count_of(builder: Any, mask: Any) -> Any:
    """How many lanes of the mask are true."""
    bits = builder.bitcast(mask, ir.IntType(WIDTH))
    return builder.ctpop(builder.zext(bits, _INT64))


@_primitive(types.float64, _LANES)
def total(builder: Any, x: Any) -> Any:
    """The sum of the lanes, in a fixed order."""
    terms = [builder.extract_element(x, _INT32(lane)) for lane in range(WIDTH)]
    while len(terms) > 1:
        half = len(terms) // 2
        terms = [builder.fadd(a, b) for a, b in zip(terms[:half], terms[half:], strict=True)]
    return terms[0]


def _at(builder: Any, pointer: Any, index: Any) -> Any:
    return builder.bitcast(builder.gep(pointer, [index]), _DOUBLES.as_pointer())


@_primitive(_LANES, _POINTER, _INDEX)
def load(builder: Any, pointer: Any, index: Any) -> Any:
    """`WIDTH` numbers from `index` on. No bound is checked."""
    return builder.load(_at(builder, pointer, index), align=8)


@_primitive(types.none, _POINTER, _INDEX, _LANES)
def store(builder: Any, pointer: Any, index: Any, x: Any) -> None:
    """Write `WIDTH` numbers from `index` on. No bound is checked."""
    builder.store(x, _at(builder, pointer, index), align=8)


@_primitive(_LANES, _POINTER, _INDEX, _MASK, _LANES)
def _load_some(builder: Any, pointer: Any, index: Any, mask: Any, otherwise: Any) -> Any:
    address = _at(builder, pointer, index)
    name = f"masked.load.{_SUFFIX}.p0"
    return _call(builder, name, _DOUBLES, address, _INT32(8), mask, otherwise)


@_primitive(types.none, _POINTER, _INDEX, _MASK, _LANES)
def _store_some(builder: Any, pointer: Any, index: Any, mask: Any, x: Any) -> None:
    address = _at(builder, pointer, index)
    _call(builder, f"masked.store.{_SUFFIX}.p0", ir.VoidType(), x, address, _INT32(8), mask)


@inline
def load_before(pointer: Pointer, index: int, end: int, otherwise: float) -> Lanes:
    """As `load`, but touching no memory from `end` on."""
    if index + WIDTH <= end:
        return load(pointer, index)
    return _load_some(pointer, index, first(end - index), otherwise)


@inline
def store_before(pointer: Pointer, index: int, end: int, x: Lanes) -> None:
    """As `store`, but nothing is written from `end` on."""
    if index + WIDTH <= end:
        store(pointer, index, x)
    else:
        _store_some(pointer, index, first(end - index), x)


@_primitive(types.none, _POINTER, _INDEX, _MASK, _LANES)
def pack(builder: Any, pointer: Any, index: Any, mask: Any, x: Any) -> None:
    """Store the lanes of the mask next to each other."""
    address = builder.gep(pointer, [index])
    _call(builder, f"masked.compressstore.{_SUFFIX}", ir.VoidType(), x, address, mask)


@_primitive(_LANES, _POINTER, _INDEX, _MASK)
def unpack(builder: Any, pointer: Any, index: Any, mask: Any) -> Any:
    """Undo `pack`, with 0 in the other lanes."""
    address = builder.gep(pointer, [index])
    return _call(builder, f"masked.expandload.{_SUFFIX}", _DOUBLES, address, mask, _DOUBLES(None))


@_primitive(_POINTER, _POINTER, _INDEX)
def advanced(builder: Any, pointer: Any, count: Any) -> Any:
    """The pointer to `count` numbers further on."""
    return builder.gep(pointer, [count])


def _address(context: Any, array: Any) -> Any:
    """A pointer to a contiguous array, which must be an argument of the kernel to stay alive."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return context.make_array(array)(context, builder, values[0]).data

    return _POINTER(array), generate


def _scratch(context: Any, size: Any) -> Any:
    """Room for a constant number of floats, and one more set of lanes, until the caller returns."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        room = _cgutils.alloca_once(builder, ir.DoubleType(), size=size.literal_value + WIDTH)
        room.align = 8 * WIDTH
        return room

    return _POINTER(size), generate


def _polynomial(context: Any, x: Any, coefficients: Any) -> Any:
    """The polynomial with a tuple of coefficients, the constant first."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def horner(variable: Any, terms: list[Any]) -> Any:
            result = terms[-1]
            for term in reversed(terms[:-1]):
                product = builder.fmul(result, variable, flags=_FUSED)
                result = builder.fadd(product, term, flags=_FUSED)
            return result

        numbers = _cgutils.unpack_tuple(builder, values[1])
        terms = [_convert(context, builder, each, types.float64, _LANES) for each in numbers]
        # Even and odd terms make two short chains, which the processor runs side by side.
        square = builder.fmul(values[0], values[0])
        return horner(values[0], [horner(square, terms[::2]), horner(square, terms[1::2])])

    return _LANES(x, coefficients), generate


address = _numba.intrinsic(_address)
scratch = _numba.intrinsic(prefer_literal=True)(_scratch)
polynomial = _numba.intrinsic(_polynomial)
