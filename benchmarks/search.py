"""Time ``select`` beside R's leaps and lmSubsets, on the same files.

Run ``uv run benchmarks/search.py``; it takes about four minutes. Times are CPU seconds on one
thread. In the first table each program reads the file, fits, and finds the best subset of each
size, and its start-up is not counted. The second table times the whole command.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from symsel.brooks.selection.select import select

LIMIT = 20  # seconds, for each run
ROWS = 1000
SIZES = 20, 30, 35, 40, 50, 60
PEERS = {
    "leaps": "summary(regsubsets(y ~ ., d, nvmax = ncol(d) - 1, really.big = TRUE))$rss",
    "lmSubsets": "deviance(lmSubsets(y ~ ., d), size = 2:ncol(d))",
}
WITH_COSTS = [  # coefficients, decimals (None for all 17 digits), the cost of each variable
    ("sparse", 6, "0.02"),
    ("dense", 6, "0.02"),
    ("equal", 6, "0.1"),
    ("dense", None, "0.02"),
]


def write(folder, r, kind, decimals=6):
    """Neighbours have correlation 0.5, and the noise has variance 1."""
    rng = np.random.default_rng(r)
    correlation = 0.5 ** abs(np.subtract.outer(range(r), range(r)))
    x = rng.normal(size=(ROWS, r)) @ np.linalg.cholesky(correlation).T
    slopes = {
        "sparse": rng.normal(size=r) * (rng.permutation(r) < r // 3),
        "dense": rng.normal(size=r) / 10,
        "equal": rng.choice([-0.3, 0.3], r),
    }[kind]
    path, header = Path(folder, "table.csv"), ",".join([*(f"x{i + 1}" for i in range(r)), "y"])
    table = np.column_stack([x, x @ slopes + rng.normal(size=ROWS)])
    np.savetxt(
        path, table, f"%.{decimals}f" if decimals else "%.17g", ",", header=header, comments=""
    )
    return path


def in_r(code, timeout=None):
    command = ["Rscript", "-e", code]
    return subprocess.run(command, capture_output=True, text=True, timeout=timeout, check=False)


def peer(name, path):
    """Return the time and the least residual sum of squares of each size; None if out of time."""
    code = (
        f"library({name}); t <- system.time({{d <- read.csv('{path.as_posix()}'); "
        f"rss <- {PEERS[name]}}}); cat(format(c(t[[1]] + t[[2]], rss), digits = 15))"
    )
    try:
        seconds, *rss = map(float, in_r(code, LIMIT + 1).stdout.split())
    except subprocess.TimeoutExpired:
        return None, None
    return seconds, rss


def ours(path):
    start = time.process_time()
    result = select(path, response="y", degree=1, time_limit=LIMIT)
    seconds = time.process_time() - start
    rows = sorted(result.subsets, key=lambda row: len(row.keep))[1:]
    rss = [float(result.rss + ROWS * row.approx) for row in rows]
    return (seconds, rss) if result.complete else (None, None)


def shown(seconds):
    return f"over {LIMIT}" if seconds is None else f"{seconds:.3f}"


def ratio(theirs, mine):
    if mine is None:
        return "—" if theirs is None else f"under {theirs / LIMIT:.2g}"
    return f"over {LIMIT / mine:.3g}" if theirs is None else f"{theirs / mine:.3g}"


def each_size(folder):
    present = [p for p in PEERS if shutil.which("Rscript") and not in_r(f"library({p})").returncode]
    for name in PEERS.keys() - present:
        print(f"{name} is not installed in R, so it is left out.\n")
    header = ["variables", "coefficients", "symsel"]
    header += [title for name in present for title in (name, f"{name} / symsel")]
    print("Degree 1, the best subset of each size:\n")
    print("|", " | ".join(header), "|\n" + "|---:" * len(header) + "|")
    ours(write(folder, 8, "dense"))  # the imports
    for kind in "sparse", "dense":
        late = set()  # a peer that ran out of time is not given a larger problem
        for r in SIZES:
            path = write(folder, r, kind)
            mine, least = ours(path)
            cells = [r, kind, shown(mine)]
            for name in present:
                if name in late:
                    cells += ["not run", "—"]
                    continue
                theirs, rss = peer(name, path)
                if least and rss and not np.allclose(least, rss, rtol=1e-9):
                    sys.exit(f"{name} and symsel disagree for {r} variables, {kind}")
                late |= {name} if theirs is None else set()
                cells += [shown(theirs), ratio(theirs, mine)]
            print("|", " | ".join(map(str, cells)), "|", flush=True)


def with_costs(folder):
    print("\nDegree 2 in 20 variables, with costs, the whole command:\n")
    print("| coefficients | decimals | cost | symsel |\n" + "|---:" * 4 + "|")
    for kind, decimals, cost in WITH_COSTS:
        path = write(folder, 20, kind, decimals)
        command = [Path(sys.executable).with_name("symsel"), "select", path, "--response", "y"]
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run([*command, "--cost", cost], stdout=subprocess.DEVNULL, check=True)
        seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        print(f"| {kind} | {decimals or 'all'} | {cost} | {seconds:.2f} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        each_size(temporary)
        with_costs(temporary)
