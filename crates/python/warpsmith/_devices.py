"""Opens each device once, and keeps the plans of the latest products."""

from functools import cache, lru_cache
from typing import Literal

from ._layouts import Product
from ._native import Device, Plan

Backend = Literal["auto", "gpu", "cpu", "emulator"]

#: A plan serves operands that lie as far past a multiple of this as those that it was made for.
ALIGNMENT = 16

_backend: Backend = "auto"


def set_backend(name: Backend) -> None:
    """Chooses what computes the products of arrays in the host's memory.

    `"auto"`, the default, is the first GPU, or the CPU if there is none. `"gpu"` raises
    `RuntimeError` if there is none. `"emulator"` runs an H100's kernels on the CPU, slowly.
    """
    global _backend
    named(name)
    _backend = name


def for_host_arrays() -> Device:
    return named(_backend)


@cache
def named(name: Backend) -> Device:
    match name:
        case "auto":
            return Device.auto()
        case "gpu":
            return gpu(0)
        case "cpu":
            return Device.cpu()
        case "emulator":
            return Device.emulator()
    raise ValueError(f"there is no back end {name!r}; use 'auto', 'gpu', 'cpu' or 'emulator'")


_gpus: dict[int, Device] = {}


def gpu(ordinal: int) -> Device:
    """It is never closed, as a CUDA graph may hold its kernels. So of two racing threads, one wins."""
    return _gpus.get(ordinal) or _gpus.setdefault(ordinal, Device.gpu(ordinal))


@lru_cache(maxsize=4096)
def plan(ordinal: int, product: Product, offsets: tuple[int, ...], is_lean: bool = False) -> Plan:
    return gpu(ordinal).plan(product, offsets, is_lean)
