"""The tree of subsets, a batch of nodes at a time.

A node has settled some variables, and its others are *open*. It stands for the subsets that drop
at least one open variable. Its matrix is [[−Q, θᵀ], [θ, H]], on the terms that hold an open
variable, where Q is the loss when all of those are kept. To keep a variable is to strike rows out;
to drop it is to eliminate them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations_with_replacement
from math import comb
from typing import Self

import numpy as np

from symsel.algebra.monomials import Monomial
from symsel.brooks.selection.basis import Array
from symsel.brooks.selection.losses import Subset


class Layout:
    """The rows of a matrix, with p open variables and f that are kept for good.

    A term is a sorted list of ``degree`` factors: 0 stands for 1, then come the kept variables,
    then the open ones. In colexicographic order, the terms of the last variable come last.
    """

    def __init__(self, p: int, f: int, degree: int) -> None:
        self.p, self.f, self.degree = p, f, degree
        factors = np.array(list(combinations_with_replacement(range(f + p + 1), degree)))
        factors = factors[factors[:, -1] > f]
        terms = factors[np.argsort(self.row(factors))]
        self.size = len(terms) + 1
        # For each open variable j: the others, and the rows in the order that each child wants.
        self.others = np.arange(p - 1) + (np.arange(p - 1) >= np.arange(p)[:, None])
        j, settled = np.arange(p)[:, None], np.tile(np.arange(f + 1), (p, 1))
        as_first = np.hstack([settled, f + 1 + j, f + 1 + self.others])
        as_last = np.hstack([settled, f + 1 + self.others, f + 1 + j])
        self.keep = np.pad(self.row(as_first[:, terms[terms[:, -1] > f + 1]]), ((0, 0), (1, 0)))
        self.drop = np.pad(self.row(as_last[:, terms]), ((0, 0), (1, 0)))
        self.block = int(np.sum(terms[:, -1] == f + p))  # how many terms hold any one variable
        holds = (terms[:, :, None] == f + 1 + np.arange(p)).any(axis=1)
        self.share = holds / holds.sum(axis=1, keepdims=True)

    def row(self, terms: Array) -> Array:
        """Return the rows of ``terms``, by the combinatorial number system."""
        factors = np.moveaxis(np.sort(terms), -1, 0)
        rows = np.full(factors.shape[1:], 1 - comb(self.f + self.degree, self.degree))
        for k, factor in enumerate(factors):
            rows += np.array([comb(v + k, k + 1) for v in range(self.f + self.p + 1)])[factor]
        return rows


_layout = lru_cache(maxsize=512)(Layout)


def layout(p: int, f: int, degree: int) -> Layout:
    return _layout(p, f if degree > 1 else 0, degree)  # no linear term holds two variables


@dataclass(frozen=True, slots=True)
class Nodes:
    """Nodes of one layout. ``kept`` marks the variables not dropped, the ``open`` ones too."""

    layout: Layout
    matrix: Array
    kept: Array
    open: Array

    @classmethod
    def first(cls, start: Array, terms: Sequence[Monomial], forced: Subset) -> Self:
        """Return the one node at the top. A term that the model lacks gets a row of no effect."""
        r, degree = len(terms[0]), max(1, *map(sum, terms))
        open = [i for i in range(r) if i not in forced]
        shape, order = layout(len(open), len(forced), degree), [*forced, *open]
        number = {i: shape.f + len(open) - k for k, i in enumerate(reversed(order))}
        source = [k for k, term in enumerate(terms, 1) if any(term[i] for i in open)]
        factors = [[number[i] for i in order for _ in range(terms[k - 1][i])] for k in source]
        padded = np.array([[0] * (degree - len(term)) + term for term in factors], int)
        rows, source = [0, *shape.row(padded.reshape(-1, degree))], [0, *source]
        matrix = np.eye(shape.size, dtype=start.dtype) * type(start[-1, -1])(1)
        matrix[np.ix_(rows, rows)] = start[np.ix_(source, source)]
        return cls(shape, matrix[None], np.ones((1, r), bool), np.array([open]))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        arrays = zip(*((part.matrix, part.kept, part.open) for part in parts), strict=True)
        return cls(parts[0].layout, *map(np.concatenate, arrays))

    def __len__(self) -> int:
        return len(self.kept)

    def __getitem__(self, which: slice) -> Nodes:
        return Nodes(self.layout, self.matrix[which], self.kept[which], self.open[which])

    @property
    def loss(self) -> Array:
        return np.asarray(-self.matrix[:, 0, 0], float)

    def rises(self) -> Array:
        """Return the rise in loss from dropping each open variable, and no other."""
        A, k = self.matrix, self.layout.block
        if k == 1:
            return np.asarray(A[:, 0, 1:] ** 2 / A.diagonal(0, 1, 2)[:, 1:], float)
        rows = self.layout.drop[:, [0, *range(-k, 0)]].T
        blocks = A.reshape(len(A), -1).T[rows[:, None] * self.layout.size + rows]
        blocks[0, 0] = 0
        for i in range(k, 0, -1):
            blocks[:i, :i] -= blocks[i, :i, None] * (blocks[i, :i] / blocks[i, i])
        return -blocks[0, 0].T.astype(float)

    def shares(self) -> Array:
        """Return g ≥ 0 such that dropping any open variables D raises the loss by Σ_D g or more.

        The rise is the maximum over y of 2yᵀθ − yᵀHy, on the dropped terms. Give y the signs of θ.
        Then only the entries H_ij with θ_i H_ij θ_j > 0 add to yᵀHy, and by Gershgorin's argument
        they add up to Σ w_i y_i² at most, where w_i = Σ_j H_ij⁺ z_j / z_i for any weights z > 0.
        So each term raises the loss by θ_i² / w_i at least. Its open variables share that.
        """
        theta, H = self.matrix[:, 0, 1:], self.matrix[:, 1:, 1:]
        z = 1 / np.sqrt(H.diagonal(0, 1, 2))
        if self.layout.degree > 1:  # most terms matter little, so favour those that matter
            t = abs(theta) * z
            mean = t.sum(axis=1, keepdims=True) / t.shape[1]
            z *= np.where(mean > 0, 10 * t + mean, 1)
        signs = np.where(theta < 0, -1, 1).astype(H.dtype)
        twice = (abs(H) @ z[..., None])[..., 0] + signs * (H @ (signs * z)[..., None])[..., 0]
        g = np.asarray(2 * theta**2 * (z / twice), float)
        return g @ self.layout.share if self.layout.degree > 1 else g

    def keeping(self, which: Array, j: Array) -> Nodes:
        """Return the children of the nodes ``which`` that keep their open variable ``j``."""
        old = self.layout
        matrix, open = self._rows(which, old.keep[j]), self.open[which[:, None], old.others[j]]
        return Nodes(layout(old.p - 1, old.f + 1, old.degree), matrix, self.kept[which], open)

    def dropping(self, which: Array, j: Array) -> Nodes:
        """Return the children of the nodes ``which`` that drop their open variable ``j``."""
        old = self.layout
        A, rest = self._rows(which, old.drop[j]), old.size - old.block
        for i in range(old.size - 1, rest, -1):
            A[:, rest:i, :i] -= (A[:, i, rest:i] / A[:, i, i, None])[..., None] * A[:, i, None, :i]
        panel = A[:, rest:, :rest]
        scaled = (panel / A.diagonal(0, 1, 2)[:, rest:, None]).mT
        matrix = np.einsum("nik,nkj->nij", scaled, panel) if old.block == 1 else scaled @ panel
        np.subtract(A[:, :rest, :rest], matrix, out=matrix)
        kept, open = self.kept[which], self.open[which[:, None], old.others[j]]
        kept[np.arange(len(which)), self.open[which, j]] = False
        return Nodes(layout(old.p - 1, old.f, old.degree), matrix, kept, open)

    def _rows(self, which: Array, rows: Array) -> Array:
        size = self.layout.size
        picked = self.matrix.reshape(-1, size).take(which[:, None] * size + rows, axis=0)
        starts = np.arange(0, picked.size, size).reshape(*rows.shape, 1)
        return picked.take(starts + rows[:, None, :])
