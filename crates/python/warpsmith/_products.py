"""`matmul` and `gemm`."""

import numbers
import sys
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from . import _devices, _layouts
from ._dtypes import FLOAT32, Dtype, holding
from ._layouts import Loop, Sizes, Strided
from ._libraries import Library, library_of

Array = TypeVar("Array")


def matmul(a: Array, b: Array, out: Array | None = None, *, max_memory: int | None = None) -> Array:
    """The matrix product of two arrays, by the rules of `numpy.matmul`.

    All arrays are of one dtype (float32, float64, complex64 or complex128), of one library (NumPy,
    PyTorch, CuPy or JAX) and on one device, and so is the result.

    On a GPU the product is queued on the library's current stream. Arrays in the host's memory go
    through the GPU in tiles, which take at most `max_memory` bytes there, or with no GPU are
    multiplied on the CPU. `backend` says which.

    Raises `TypeError` for another type or dtype, `ValueError` for shapes or devices that do not fit
    together, and `MemoryError` if there is no room.
    """
    return gemm(a, b, out, max_memory=max_memory)


def gemm(
    a: Array,
    b: Array,
    out: Array | None = None,
    *,
    alpha: complex = 1.0,
    beta: complex | None = None,
    c: Array | None = None,
    bias: Array | None = None,
    max_memory: int | None = None,
) -> Array:
    """`alpha * matmul(a, b) + beta * c + bias`, in one pass.

    `c` and `bias` broadcast to the result. `beta` is 1 if there is a `c`, and otherwise 0. With a
    `beta` and no `c`, it scales the old values of `out`, as in BLAS. A side whose factor is zero is
    not read, so a NaN there does not count. All else is as for `matmul`.
    """
    compiler = sys.modules.get("torch.compiler")
    if compiler and hasattr(compiler, "is_dynamo_compiling") and compiler.is_dynamo_compiling():
        # Dynamo would else trace all of this, and warn of each address that it cannot follow.
        eager: Callable[..., Array] = compiler.disable(gemm)
        return eager(a, b, out, alpha=alpha, beta=beta, c=c, bias=bias, max_memory=max_memory)
    optional = {"c": c, "bias": bias, "out": out}
    library, dtype = _in_common(a=a, b=b, **{k: v for k, v in optional.items() if v is not None})
    alpha = _factor("alpha", alpha, dtype)
    beta = float(c is not None) if beta is None else _factor("beta", beta, dtype)
    if beta and c is None and out is None:
        raise ValueError("beta has nothing to scale; pass c or out")
    if max_memory is not None and not isinstance(max_memory, numbers.Integral):
        raise TypeError(f"max_memory is {max_memory!r}; give an integer, such as 4 << 30")
    if max_memory is not None and not 0 < max_memory < 1 << 64:
        raise ValueError(f"max_memory is {max_memory}; give a number of bytes, such as 4 << 30")
    with library.entered(a):
        inputs = a, b, out if beta and c is None else c, bias
        result: Array = _compute(library, dtype, inputs, out, (alpha, beta), max_memory)
    return result


def backend(array: object = None) -> str:
    """What computes the products of this array, or with none, of arrays in the host's memory.

    It is a GPU's name, or `"CPU"`, or `"emulated H100"`.
    """
    gpu = None
    if array is not None:
        library = library_of("the array", array)
        with library.entered(array):
            gpu = _readable(library, library.empty((1,), array)).gpu
    return (_devices.for_host_arrays() if gpu is None else _devices.gpu(gpu)).name


class Operand(NamedTuple):
    address: int
    strided: Strided
    width: int
    is_conjugate: bool
    gpu: int | None
    #: What keeps the memory alive.
    owner: object

    def overlaps(self, other: "Operand") -> bool:
        end = min(it.address + it.width * it.strided.span() for it in (self, other))
        return max(self.address, other.address) < end


def _factor(name: str, value: complex, dtype: Dtype) -> complex:
    if not isinstance(value, numbers.Complex if dtype.is_complex else numbers.Real):
        kind = "a number" if dtype.is_complex else "a real number"
        raise TypeError(f"{name} is of type {type(value).__name__}; pass {kind}")
    if not dtype.holds(complex(value)):
        raise ValueError(
            f"{name} is {value}, which {dtype.name} cannot hold; scale an input instead"
        )
    return complex(value)


def _in_common(**arrays: Any) -> tuple[Library, Dtype]:
    library = library_of("a", arrays["a"])
    dtype = library.dtype("a", arrays["a"])
    for name, array in arrays.items():
        other = library_of(name, array)
        if type(other) is not type(library):
            raise TypeError(
                f"a is an array of {library.module_name}, but {name} is one of {other.module_name};"
                " convert one of them with from_dlpack"
            )
        library.check(name, array)
        if (own := library.dtype(name, array)) != dtype:
            both = holding(
                dtype.is_complex or own.is_complex, max(dtype.part_width, own.part_width)
            )
            narrower = [it for it, of_it in (("a", dtype), (name, own)) if of_it != both]
            calls = " and ".join(it + library.conversion.format(both.name) for it in narrower)
            raise TypeError(
                f"a holds {dtype.name}, but {name} holds {own.name}; convert with {calls}"
            )
        here, there = library.place(arrays["a"]), library.place(array)
        if here != there:
            raise ValueError(f"a is on {here}, but {name} is on {there}; move one of them")
    return library, dtype


def _in_place(library: Library, array: Any) -> Operand | None:
    """None if no kernel can take the array as it lies."""
    tensor = library.export(array)
    width: int = array.dtype.itemsize
    if tensor is None or tensor.address % width:
        return None
    shape = tuple(tensor.shape)
    strides = tuple(step if side > 1 else 0 for side, step in zip(shape, tensor.strides))
    form = Strided(shape, strides), width, library.is_conjugate(array)
    operand = Operand(tensor.address, *form, tensor.gpu, (array, tensor))
    return operand if min(strides, default=0) >= 0 else None


def _readable(library: Library, array: Any) -> Operand:
    operand = _in_place(library, array) or _in_place(library, library.copy(array))
    if operand is None:
        raise BufferError(f"{library.module_name} cannot export this array, nor a copy of it")
    return operand


def _compute(
    library: Library,
    dtype: Dtype,
    arrays: tuple[Any, Any, Any, Any],
    out: Any,
    factors: tuple[complex, complex],
    max_memory: int | None,
) -> Any:
    """The `arrays` are A, B, C and the bias."""
    a, b = (_readable(library, it) for it in arrays[:2])
    c, bias = (None if it is None else _readable(library, it) for it in arrays[2:])
    if max_memory is not None and a.gpu is not None:
        raise ValueError("max_memory is for arrays in the host's memory; leave it out")
    d = None
    if out is None:
        shape = _layouts.result_shape(a.strided.shape, b.strided.shape)
    else:
        library.will_write(out)
        shape, d = tuple(out.shape), _in_place(library, out)
    if d and 0 not in shape and any(side > 1 and not step for side, step in zip(*d.strided)):
        raise ValueError("out repeats its elements, as a broadcast does; pass a copy of it")
    # As in NumPy, the result is as if `out` were written only at the end.
    is_c = d and c and (c.address, c.strided, c.is_conjugate) == (d.address, d.strided, False)
    inputs = a, b, None if is_c else c, bias
    if d and (d.is_conjugate or any(it and it.overlaps(d) for it in inputs)):
        d = None
    c = None if d and is_c else c

    def loop(into: Strided) -> Loop:
        addends = c and c.strided, bias and bias.strided
        conjugates = tuple(bool(it and it.is_conjugate) for it in (a, b, c, bias))
        return _layouts.loop(a.strided, b.strided, *addends, into, *factors, dtype, conjugates)

    result = out
    if d is None:
        loop(Strided.dense(shape))  # A mistake in the shapes comes before a want of memory.
        result = library.empty(shape, arrays[0], dtype)
        d = _readable(library, result)
    calls, first = loop(d.strided), tuple(it.address if it else 0 for it in (a, b, c, bias, d))
    if 0 in shape:
        pass
    elif d.gpu is None:
        for addresses in calls.addresses(first):
            _devices.for_host_arrays().compute(calls.product, addresses, max_memory)
    else:
        _queue(library, d.gpu, calls, first, result)

    if out is None:
        return library.result(result)
    if result is not out:
        library.assign(out, result)
    return out


def _queue(library: Library, gpu: int, calls: Loop, first: Sizes, like: Any) -> None:
    """The workspace comes from the library's allocator, which frees it in the stream's order."""
    stream, workspace, room = library.stream(), None, 0
    for addresses in calls.addresses(first):
        offsets = tuple(address % _devices.ALIGNMENT for address in addresses)
        for is_lean in False, True:
            plan = _devices.plan(gpu, calls.product, offsets, is_lean)
            try:
                if plan.workspace_bytes > room:
                    # In rows, as JAX counts along an axis in 32 bits.
                    rows = -(-plan.workspace_bytes // (256 * FLOAT32.width))
                    workspace = _readable(library, library.empty((rows, 256), like))
                    room = plan.workspace_bytes
                break
            except (MemoryError, RuntimeError):  # PyTorch and JAX raise the latter for no room.
                if is_lean:
                    raise
        plan.run(addresses, workspace.address if workspace else 0, stream)
