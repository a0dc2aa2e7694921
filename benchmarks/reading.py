"""Time the exact reading and fitting of a table beside NumPy's floating-point read and fit.

Run ``OPENBLAS_NUM_THREADS=1 uv run benchmarks/reading.py``. Times are CPU seconds, best of three.
"""

import tempfile
import time
from itertools import combinations_with_replacement
from pathlib import Path

import numpy as np

from symsel.regression.data import read
from symsel.regression.fit import fit

CASES = [  # rows, variables, degree, decimals (None for all 17 digits), columns not in use
    (100_000, 10, 2, 4, 0),
    (400_000, 10, 2, 4, 0),
    (100_000, 10, 2, None, 0),
    (1000, 60, 1, 4, 0),
    (1000, 60, 1, None, 0),
    (1000, 20, 2, 4, 0),
    (1000, 20, 2, None, 0),
    (1000, 5, 2, 4, 5000),
]


def write(path, rows, r, decimals, unused):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(rows, r + unused))
    table = np.column_stack([x, x[:, :r] @ rng.normal(size=r) + rng.normal(size=rows)])
    table = table if decimals is None else table.round(decimals)
    with path.open("w") as file:
        print(*(f"x{i}" for i in range(r + unused)), "y", sep=",", file=file)
        file.writelines(",".join(map(repr, row.tolist())) + "\n" for row in table)


def floating(path, r, degree):
    table = np.loadtxt(path, delimiter=",", skiprows=1, usecols=[*range(r), -1])
    x, columns = np.ascontiguousarray(table.T), [np.ones(len(table))]
    for order in range(1, degree + 1):
        for factors in combinations_with_replacement(range(r), order):
            columns.append(x[list(factors)].prod(axis=0))
    return np.linalg.lstsq(np.array(columns).T, x[-1])[0]


def exact(path, r, degree):
    data = read(path, response="y", use=[f"x{i}" for i in range(r)])
    return fit(data, degree).theta


def timed(function, *arguments):
    start = time.process_time()
    result = function(*arguments)
    return time.process_time() - start, result


def main():
    print("| rows | variables | degree | decimals | unused columns | NumPy | symsel | ratio |")
    print("|---:" * 8 + "|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for rows, r, degree, decimals, unused in CASES:
            write(path, rows, r, decimals, unused)
            theirs = ours = float("inf")
            for _ in range(3):
                seconds, rounded = timed(floating, path, r, degree)
                theirs = min(theirs, seconds)
                seconds, theta = timed(exact, path, r, degree)
                ours = min(ours, seconds)
            np.testing.assert_allclose([float(value) for value in theta], rounded, atol=1e-10)
            case = f"{rows:,} | {r} | {degree} | {decimals or 'all 17 digits'} | {unused:,}"
            print(f"| {case} | {theirs:.3f} | {ours:.3f} | {ours / theirs:.1f} |", flush=True)


if __name__ == "__main__":
    main()
