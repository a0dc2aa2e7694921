"""Progress of long work, shown on a terminal and nowhere else."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

lazy from tqdm import tqdm


@contextmanager
def progress(what: str, total: float) -> Iterator[Callable[[float], object]]:
    """Yield a function to call with each amount of work done, out of ``total``."""
    if not sys.stderr.isatty():
        yield lambda amount: None
        return
    layout = "{desc} {percentage:3.0f}%|{bar:30}| {elapsed}"
    with tqdm(desc=what, total=total, delay=0.5, leave=False, bar_format=layout) as bar:
        yield bar.update
