#!/usr/bin/env python3
"""Times `warpsmith check tiled` beside the same kernel in Numba's CUDA simulator.

pip install numba
cargo build --release && scripts/compare-with-numba.py target/release/warpsmith 64 128
"""

import argparse
import importlib
import json
import os
import statistics
import subprocess
import time
from typing import Any

# The simulator is chosen when Numba is imported.
os.environ["NUMBA_ENABLE_CUDASIM"] = "1"
cuda: Any = importlib.import_module("numba.cuda")
np: Any = importlib.import_module("numpy")

TILE = 32
OUR_RUNS = 9


def tiled(a: Any, b: Any, c: Any) -> None:
    """kernels-gpu/src/matmul/tiled.rs, for square matrices."""
    a_tile = cuda.shared.array((TILE, TILE), np.float32)
    b_tile = cuda.shared.array((TILE, TILE), np.float32)
    col, row = cuda.grid(2)
    ty, tx, side = cuda.threadIdx.y, cuda.threadIdx.x, len(a)
    total = 0.0
    for k in range(0, side, TILE):
        a_tile[ty, tx] = a[row, k + tx] if row < side and k + tx < side else 0
        b_tile[ty, tx] = b[k + ty, col] if k + ty < side and col < side else 0
        cuda.syncthreads()
        for i in range(TILE):
            total += a_tile[ty, i] * b_tile[i, tx]
        cuda.syncthreads()
    if row < side and col < side:
        c[row, col] = total


def numba_seconds(side: int) -> float:
    a, b = np.random.default_rng(0).uniform(-1, 1, (2, side, side)).astype(np.float32)
    c, blocks = np.zeros_like(a), -(-side // TILE)
    start = time.perf_counter()
    cuda.jit(tiled)[(blocks, blocks), (TILE, TILE)](a, b, c)
    seconds = time.perf_counter() - start
    np.testing.assert_allclose(c, a @ b, atol=1e-3)
    return seconds


def our_seconds(program: str, side: int) -> float:
    """Each run is a new process, so it pays for its threads and stacks as Numba's does."""
    command = [program, "check", "tiled", str(side), "--json"]
    reports = (json.loads(subprocess.check_output(command)) for _ in range(OUR_RUNS))
    return statistics.median(float(report["run_ms"]) for report in reports) / 1e3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the warpsmith executable")
    parser.add_argument("sides", type=int, nargs="+")
    args = parser.parse_args()
    for side in args.sides:
        ours, theirs = our_seconds(args.program, side), numba_seconds(side)
        print(f"{side}: {ours * 1e3:.1f} ms against {theirs:.1f} s, {theirs / ours:.0f}x as fast")


if __name__ == "__main__":
    main()
