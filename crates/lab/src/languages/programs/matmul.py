"""The naive product in Python. ../foreign.rs says how it is run."""

from __future__ import annotations

import sys
import time
from array import array


def multiply(
    a: array[float], b: array[float], c: array[float], n: int, rows: int, cols: int
) -> None:
    for row in range(rows):
        for col in range(cols):
            total = 0.0
            for i in range(n):
                total += a[row * n + i] * b[i * n + col]
            c[row * cols + col] = total


def read(path: str, count: int) -> array[float]:
    values = array("f")
    with open(path, "rb") as file:
        values.fromfile(file, count)
    return values


def main() -> None:
    n, rows, cols = map(int, sys.argv[1:])
    a, b = read("a.f32", rows * n), read("b.f32", n * n)
    c = array("f", [0.0]) * (rows * cols)

    start = time.perf_counter()
    multiply(a, b, c, n, rows, cols)
    print(time.perf_counter() - start)

    with open("c.f32", "wb") as file:
        c.tofile(file)


if __name__ == "__main__":
    main()
