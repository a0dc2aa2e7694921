"""The tree of subsets, a batch of nodes at a time.

A node has settled some variables, and its others are *open*. It stands for the subsets that drop
at least one open variable. It has two matrices, on the terms that hold an open variable:

- ``backward`` is [[−Q, θᵀ], [θ, H]], where Q is the loss when every open variable is kept. To drop
  a variable is to eliminate its rows, and to keep it is to strike rows out.
- ``forward`` is [[Q, gᵀ], [g, H⁻¹]] with g = H⁻¹θ, where Q is the loss when none is kept. Here the
  two operations change places. This Q is a difference, so its error is a share of the Q at the
  top, which is taken off there. It serves only as a lower bound.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations_with_replacement
from math import comb
from typing import Self

import numpy as np

from symsel.algebra.monomials import Monomial
from symsel.brooks.selection.basis import Array, inverse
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
        ended = terms[:, -1] == f + 1  # the terms whose only open variable is the first
        self.keep = np.pad(self.row(as_first[:, [*terms[~ended], *terms[ended]]]), ((0, 0), (1, 0)))
        self.drop = np.pad(self.row(as_last[:, terms]), ((0, 0), (1, 0)))
        # So many rows, at the end of those orders, leave the matrix.
        self.gained, self.lost = int(ended.sum()), int(np.sum(terms[:, -1] == f + p))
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
    backward: Array
    forward: Array
    kept: Array
    open: Array

    @classmethod
    def first(cls, start: Array, terms: Sequence[Monomial], forced: Subset, margin: float) -> Self:
        """Return the one node at the top. A term that the model lacks gets a row of no effect."""
        r, degree = len(terms[0]), max(1, *map(sum, terms))
        open = [i for i in range(r) if i not in forced]
        shape, order = layout(len(open), len(forced), degree), [*forced, *open]
        number = {i: shape.f + len(open) - k for k, i in enumerate(reversed(order))}
        source = [k for k, term in enumerate(terms, 1) if any(term[i] for i in open)]
        factors = [[number[i] for i in order for _ in range(terms[k - 1][i])] for k in source]
        padded = np.array([[0] * (degree - len(term)) + term for term in factors], int)
        rows, source = [0, *shape.row(padded.reshape(-1, degree))], [0, *source]
        number_type = type(start[-1, -1])
        matrix = np.eye(shape.size, dtype=start.dtype) * number_type(1)
        matrix[np.ix_(rows, rows)] = start[np.ix_(source, source)]
        edge = np.vstack([matrix[0, 1:], np.eye(shape.size - 1, dtype=start.dtype)])
        forward = edge @ inverse(matrix[1:, 1:]) @ edge.T
        forward[0, 0] *= number_type(1 - 2 * margin)
        return cls(shape, matrix[None], forward[None], np.ones((1, r), bool), np.array([open]))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        arrays = zip(
            *((part.backward, part.forward, part.kept, part.open) for part in parts), strict=True
        )
        return cls(parts[0].layout, *map(np.concatenate, arrays))

    def __len__(self) -> int:
        return len(self.kept)

    @property
    def loss(self) -> Array:
        """The loss with every open variable kept."""
        return np.asarray(-self.backward[:, 0, 0], float)

    @property
    def bare(self) -> Array:
        """A lower bound on the loss with no open variable kept."""
        return np.asarray(self.forward[:, 0, 0], float)

    def rises(self) -> Array:
        """Return the rise in loss from dropping each open variable, and no other."""
        return _effects(self.backward, self.layout.drop[:, -self.layout.lost :])

    def gains(self) -> Array:
        """Return the fall in loss from keeping each open variable, and no other."""
        return _effects(self.forward, self.layout.keep[:, -self.layout.gained :])

    def joint_gains(self, j: Array) -> Array:
        """Return the fall in loss from keeping j and each other one. It is for degree 1 only."""
        each, rows = np.arange(len(j))[:, None], self.layout.others[j] + 1
        row, pivot = self.forward[each[:, 0], j + 1], (each, j[:, None] + 1)
        slopes = row[each, rows] / row[pivot]
        g = self.forward[:, 0][each, rows] - slopes * row[:, :1]
        C = self.forward.diagonal(0, 1, 2)[each, rows] - slopes * row[each, rows]
        return np.asarray(row[:, :1] ** 2 / row[pivot] + g**2 / C, float)

    def shares(self) -> Array:
        """Return g ≥ 0 such that dropping any open variables D raises the loss by Σ_D g or more.

        The rise is the maximum over y of 2yᵀθ − yᵀHy, on the dropped terms. Give y the signs of θ.
        Then only the entries H_ij with θ_i H_ij θ_j > 0 add to yᵀHy, and by Gershgorin's argument
        they add up to Σ w_i y_i² at most, where w_i = Σ_j H_ij⁺ z_j / z_i for any weights z > 0.
        So each term raises the loss by θ_i² / w_i at least. Its open variables share that.
        """
        theta, H = self.backward[:, 0, 1:], self.backward[:, 1:, 1:]
        z = 1 / np.sqrt(H.diagonal(0, 1, 2))
        t = abs(theta) * z
        mean = t.sum(axis=1, keepdims=True) / t.shape[1]
        z *= 1 + 10 * t / np.where(mean > 0, mean, 1)  # near the best y, where the bound is tight
        signs = np.where(theta < 0, -1, 1).astype(H.dtype)
        twice = (abs(H) @ z[..., None])[..., 0] + signs * (H @ (signs * z)[..., None])[..., 0]
        g = np.asarray(2 * theta**2 * (z / twice), float)
        return g @ self.layout.share if self.layout.degree > 1 else g

    def keeping(self, which: Array, j: Array) -> Nodes:
        """Return the children of the nodes ``which`` that keep their open variable ``j``."""
        old = self.layout
        backward = _picked(self.backward, which, old.keep[j, : -old.gained])
        forward = _eliminated(_picked(self.forward, which, old.keep[j]), old.gained)
        kept, open = self.kept[which], self.open[which[:, None], old.others[j]]
        return Nodes(layout(old.p - 1, old.f + 1, old.degree), backward, forward, kept, open)

    def dropping(self, which: Array, j: Array) -> Nodes:
        """Return the children of the nodes ``which`` that drop their open variable ``j``."""
        old = self.layout
        backward = _eliminated(_picked(self.backward, which, old.drop[j]), old.lost)
        forward = _picked(self.forward, which, old.drop[j, : -old.lost])
        kept, open = self.kept[which], self.open[which[:, None], old.others[j]]
        kept[np.arange(len(which)), self.open[which, j]] = False
        return Nodes(layout(old.p - 1, old.f, old.degree), backward, forward, kept, open)


def _picked(matrices: Array, which: Array, rows: Array) -> Array:
    """Return the matrices ``which``, each with its own choice and order of rows and columns."""
    size = matrices.shape[1]
    picked = matrices.reshape(-1, size).take(which[:, None] * size + rows, axis=0)
    each = np.arange(len(which))[:, None] * size + rows
    return np.ascontiguousarray(picked.mT).reshape(-1, rows.shape[1]).take(each, axis=0)


def _eliminated(A: Array, k: int) -> Array:
    """Return the Schur complements of the last k rows. ``A`` is used up."""
    rest = A.shape[1] - k
    for i in range(A.shape[1] - 1, rest, -1):
        A[:, rest:i, :i] -= (A[:, i, rest:i] / A[:, i, i, None])[..., None] * A[:, i, None, :i]
    panel = A[:, rest:, :rest]
    scaled = (panel / A.diagonal(0, 1, 2)[:, rest:, None]).mT
    update = np.einsum("nik,nkj->nij", scaled, panel) if k == 1 else scaled @ panel
    return np.asarray(np.subtract(A[:, :rest, :rest], update, out=update))


def _effects(A: Array, groups: Array) -> Array:
    """Return how far the corner of each matrix falls when each group of rows is eliminated."""
    if groups.shape[1] == 1:
        return np.asarray(A[:, 0, groups[:, 0]] ** 2 / A.diagonal(0, 1, 2)[:, groups[:, 0]], float)
    rows = np.pad(groups, ((0, 0), (1, 0))).T
    blocks = A.reshape(len(A), -1).T[rows[:, None] * A.shape[1] + rows]
    blocks[0, 0] = 0
    for i in range(len(rows) - 1, 0, -1):
        blocks[:i, :i] -= blocks[i, :i, None] * (blocks[i, :i] / blocks[i, i])
    return np.asarray(-blocks[0, 0].T, float)
