"""Decides whether the PyTorch switch takes a product, and if so queues it.

Whatever is wrong with a call, it goes back untouched, so that PyTorch raises its own error.
"""

from functools import lru_cache
from typing import NamedTuple

import torch
from torch import Tensor

from . import _devices, _dtypes, _layouts
from ._devices import ALIGNMENT
from ._layouts import Product, Sizes, Strided
from ._native import Plan

TAKEN = "taken"
SMALL = "small"
THIN = "thin"
OTHER_TYPE = "other type"
TF32 = "TF32 allowed"
NO_FASTER_KERNEL = "no faster kernel"
NO_MEMORY = "no memory"
UNUSUAL = "unusual arguments"
OUTCOMES = TAKEN, SMALL, THIN, OTHER_TYPE, TF32, NO_FASTER_KERNEL, NO_MEMORY, UNUSUAL

#: The multiply-adds from which an H100 gains more than the way through Python costs.
LEAST_WORK = 1 << 29
#: Below this many, no product of doubles goes to `ozaki`, the one kernel that beats cuBLAS at them.
LEAST_WORK_OF_DOUBLES = 1 << 31
#: With a shorter side, the memory's speed is the limit, and cuBLAS reaches that too.
LEAST_SIDE = 48

DTYPES = {getattr(torch, dtype.name): dtype for dtype in _dtypes.ALL}
#: cuBLAS may round these to TF32.
SINGLES = torch.float32, torch.complex64
FASTER_KERNELS = "split", "ozaki"

#: A tensor's shape, strides, bytes past a multiple of 16, type, GPU or else -1, and conjugate bit.
Form = tuple[Sizes, Sizes, int, torch.dtype, int, bool]


class Route(NamedTuple):
    shape: Sizes
    product: Product
    #: The emulator has none.
    plan: Plan | None
    workspace_bytes: int


def multiply(
    dims: int,
    force: bool,
    a: Tensor,
    b: Tensor,
    c: Tensor | None,
    out: Tensor | None,
    alpha: complex,
    beta: complex,
) -> Tensor | str:
    """Returns `alpha * a @ b + beta * c`, or the reason to hand it back."""
    if a.dtype not in DTYPES:
        return OTHER_TYPE
    if a.dtype in SINGLES:
        if torch._C._get_fp32_precision_getter("cuda", "matmul") == "tf32":
            return TF32
    elif not force and a.numel() * b.shape[-1] < LEAST_WORK_OF_DOUBLES:
        return NO_FASTER_KERNEL
    if (isinstance(alpha, complex) or isinstance(beta, complex)) and not a.is_complex():
        return UNUSUAL
    # PyTorch resizes an empty `out`, unless that is also an input.
    is_resized = out is not None and not out.numel() and out is not c
    c = None if c is out else c
    of_c, of_out = None if c is None else _form(c), None if out is None else _form(out)
    try:
        route = _route(dims, force, _form(a), _form(b), of_c, of_out, is_resized, alpha, beta)
        return route if isinstance(route, str) else _run(route, a, b, c, out)
    except (MemoryError, torch.OutOfMemoryError):
        return NO_MEMORY
    except ValueError:
        return UNUSUAL


def _form(tensor: Tensor) -> Form:
    offset = tensor.data_ptr() % ALIGNMENT
    return (
        tensor.shape,
        tensor.stride(),
        offset,
        tensor.dtype,
        tensor.get_device(),
        tensor.is_conj(),
    )


@lru_cache(maxsize=4096)
def _route(
    dims: int,
    force: bool,
    a: Form,
    b: Form,
    c: Form | None,
    out: Form | None,
    is_resized: bool,
    alpha: complex,
    beta: complex,
) -> Route | str:
    of_a, of_b, dtype, gpu = tuple(a[0]), tuple(b[0]), DTYPES[a[3]], a[4]
    shape = of_a[:-1] + of_b[-1:]
    is_usual = (
        all(it[3:5] == a[3:5] for it in (b, c, out) if it)
        and len(of_a) == len(of_b) == dims
        and of_a[:-2] == of_b[:-2]
        and 0 not in of_a + of_b
        and (out is None or is_resized or out[0] == shape)
        and not (out and out[5])
        and all(abs(part) <= dtype.largest for it in (alpha, beta) for part in (it.real, it.imag))
    )
    if not is_usual:
        return UNUSUAL
    if min(*of_a[-2:], of_b[-1]) < LEAST_SIDE and not force:
        return THIN

    def strided(form: Form) -> Strided:
        return Strided(tuple(form[0]), form[1])

    d = Strided.dense(shape) if out is None or is_resized else strided(out)
    addend = c and strided(c)
    layouts, conjugates = (
        (strided(a), strided(b), addend, None, d),
        (a[5], b[5], bool(c and c[5]), False),
    )
    product = _layouts.loop(*layouts, alpha, beta, dtype, conjugates).product
    if gpu < 0:
        return Route(shape, product, None, 0)
    # PyTorch aligns what it allocates.
    offsets = a[2], b[2], c[2] if c else 0, 0, out[2] if out and not is_resized else 0
    try:
        plan = _devices.plan(gpu, product, offsets)
    except RuntimeError:  # The card or its driver is too old.
        return NO_FASTER_KERNEL
    if not (force or plan.kernel.startswith(FASTER_KERNELS)):
        return NO_FASTER_KERNEL
    return Route(shape, product, plan, plan.workspace_bytes)


def _run(route: Route, a: Tensor, b: Tensor, c: Tensor | None, out: Tensor | None) -> Tensor:
    shape, product, plan, workspace_bytes = route
    if out is None:
        out = torch.empty(shape, dtype=a.dtype, device=a.device)
    elif not out.numel():
        out.resize_(shape)
    addresses = a.data_ptr(), b.data_ptr(), 0 if c is None else c.data_ptr(), 0, out.data_ptr()
    if plan is None:
        _devices.named("emulator").compute(product, addresses, None)
    else:
        # The allocator lends it again only to later work of this stream.
        workspace = torch.empty(workspace_bytes, dtype=torch.uint8, device=a.device)
        stream = torch._C._cuda_getCurrentRawStream(a.get_device())
        plan.run(addresses, workspace.data_ptr(), stream)
    return out
