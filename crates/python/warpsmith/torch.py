"""Sends PyTorch's large products of float32, float64 and complex numbers to warpsmith.

    import warpsmith.torch
    warpsmith.torch.enable()

It replaces the CUDA kernels of `mm`, `addmm`, `bmm` and `baddbmm` in PyTorch's dispatcher. Those lie
below autograd, `torch.compile` and DTensor, and so serve `nn.Linear`, `@` and `einsum` alike.
"""

import threading
import warnings
from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor

if not hasattr(torch.library, "get_kernel"):
    raise ImportError(f"warpsmith.torch needs PyTorch 2.9 or later, not {torch.__version__}")

from . import _bypass, _native, _routing

__all__ = ["Stats", "disable", "enable", "is_enabled", "stats"]


@dataclass(frozen=True)
class Stats:
    """What became of the products that reached the switch."""

    #: Those that warpsmith computed.
    taken: int
    #: Those that went back to PyTorch, by the reason.
    handed_back: dict[str, int]


def enable(*, force: bool = False, emulate: bool = False) -> AbstractContextManager[object]:
    """Turns the switch on, for all threads and all GPUs. A `with` block puts it back as it was.

    With `force`, it also takes the products that it would not speed up. With `emulate`, it takes
    those of CPU tensors in place of CUDA ones, and runs an H100's kernels on the CPU, slowly. Both
    are for tests.

    PyTorch's dispatcher has no lock, so call this while no other thread is in a product.
    """
    return _change(_Setting(force, emulate))


def disable() -> AbstractContextManager[object]:
    """Gives PyTorch its own kernels back. All else is as for `enable`."""
    return _change(None)


def is_enabled() -> bool:
    """Whether the switch is on."""
    return _setting is not None


def stats(*, reset: bool = False) -> Stats:
    """Counts the products since the import, or since the last `reset`.

    A CUDA graph's are counted when it is captured, and not when it is replayed.
    """
    for outcome, count in zip((_routing.SMALL, _routing.OTHER_TYPE), _native.take_bypassed()):
        _counts[outcome] += count
    counts = Counter(_counts)
    if reset:
        for outcome, count in counts.items():
            _counts[outcome] -= count
    return Stats(counts.pop(_routing.TAKEN), dict(+counts))


class _Setting(NamedTuple):
    force: bool
    emulate: bool


_lock = threading.Lock()
_setting: _Setting | None = None
_library: torch.library.Library | None = None
_counts = dict.fromkeys(_routing.OUTCOMES, 0)


def _change(setting: _Setting | None) -> ExitStack:
    global _setting, _library
    with _lock:
        before = _setting
        if setting != before:
            if _library is not None:
                _library._destroy()  # type: ignore[no-untyped-call]
            _setting = _library = None
            _setting, _library = setting, setting and _register(setting)
    restore = ExitStack()
    restore.callback(_change, before)
    return restore


def _register(setting: _Setting) -> torch.library.Library | None:
    if not (setting.emulate or torch.version.cuda):
        return None
    key = "CPU" if setting.emulate else "CUDA"
    library = torch.library.Library("aten", "IMPL", key)  # type: ignore[no-untyped-call]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "(?s).*Overriding a previously registered kernel")
        for nth, (name, dims, make) in enumerate(_OPERATORS):
            original = torch.library.get_kernel(f"aten::{name}", key)
            kernel = make(original.call_boxed, dims, setting.force)
            _hide_from_dynamo(kernel)
            # The original may be in Python too: with Triton, PyTorch 2.14's own `bmm` is.
            library.impl(name, kernel, with_keyset=True, allow_override=True)  # type: ignore[no-untyped-call]
            _bypass.add(library, nth, name, original, 0 if setting.force else _routing.LEAST_WORK)
    return library


def _hide_from_dynamo(kernel: Callable[..., Tensor]) -> None:
    """Else `torch.compile` would trace it, and what it calls, when eager code reaches it.

    `torch.compiler.disable` does the same with a wrapper, which every small product would pay for.
    """
    frames: Any = torch._C._dynamo.eval_frame
    skip = frames._FrameAction.SKIP
    frames.set_code_exec_strategy(kernel.__code__, frames._FrameExecStrategy(skip, skip))


Kernel = Callable[..., Tensor]

# With no bypass, every product passes through these. So a small one leaves at the first test.


def _multiplying(original: Kernel, dims: int, force: bool) -> Kernel:
    least_work = 0 if force else _routing.LEAST_WORK

    def kernel(keys: object, a: Tensor, b: Tensor, out: Tensor | None = None) -> Tensor:
        shape = b.shape
        if not shape or a.numel() * shape[-1] < least_work:
            _counts[_routing.SMALL] += 1
        elif (result := _try(dims, force, a, b, None, out, 1, 0)) is not None:
            return result
        return original(keys, a, b) if out is None else original(keys, a, b, out=out)

    return kernel


def _adding(original: Kernel, dims: int, force: bool, is_in_place: bool = False) -> Kernel:
    least_work = 0 if force else _routing.LEAST_WORK

    def kernel(keys: object, c: Tensor, a: Tensor, b: Tensor, **options: Any) -> Tensor:
        shape = b.shape
        if not shape or a.numel() * shape[-1] < least_work:
            _counts[_routing.SMALL] += 1
        else:
            factors = options.get("alpha", 1), options.get("beta", 1)
            out = c if is_in_place else options.get("out")
            if (result := _try(dims, force, a, b, c, out, *factors)) is not None:
                return result
        return original(keys, c, a, b, **options)

    return kernel


def _adding_in_place(original: Kernel, dims: int, force: bool) -> Kernel:
    return _adding(original, dims, force, is_in_place=True)


def _try(*call: Any) -> Tensor | None:
    outcome = _routing.multiply(*call)
    if isinstance(outcome, str):
        _counts[outcome] += 1
        return None
    _counts[_routing.TAKEN] += 1
    return outcome


#: Each with the dimensions of its matrices.
_OPERATORS: list[tuple[str, int, Callable[[Kernel, int, bool], Kernel]]] = [
    ("mm", 2, _multiplying),
    ("mm.out", 2, _multiplying),
    ("bmm", 3, _multiplying),
    ("bmm.out", 3, _multiplying),
    ("addmm", 2, _adding),
    ("addmm.out", 2, _adding),
    ("addmm_", 2, _adding_in_place),
    ("baddbmm", 3, _adding),
    ("baddbmm.out", 3, _adding),
    ("baddbmm_", 3, _adding_in_place),
]
