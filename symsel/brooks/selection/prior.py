"""A Normal–Wishart prior, from a small TOML file."""

import os
import tomllib
from collections.abc import Sequence
from typing import Any

from symsel.algebra.numbers import exact, rational
from symsel.errors import SymselError, TooLarge
from symsel.laws.predictive import NormalWishart
from symsel.regression.names import find, listing

MAX_BYTES = 2_000_000  # of the file

_NEEDED = ("mean", "kappa", "psi", "df")
_KEYS = ("variables", *_NEEDED)


def read_prior(path: str | os.PathLike[str], names: Sequence[str]) -> NormalWishart:
    """Return the prior of the variables ``names``, in their order. Decimals are read exactly.

    The file may list more ``variables`` than are in use: the others are integrated out. With no
    such list, its entries are those of ``names``.
    """
    try:
        table = _table(path)
        if unknown := [key for key in table if key not in _KEYS]:
            raise SymselError(f"{listing(unknown)} is not one of the keys {listing(_KEYS)}")
        if missing := [key for key in _NEEDED if key not in table]:
            raise SymselError(f"it lacks {listing(missing)}")
        listed = _names(table.get("variables", list(names)))
        at = [listed.index(find(name, listed, "entry for")) for name in names]
        mean = _list(table["mean"], "mean", listed)
        psi = [_list(row, "each row of psi", listed) for row in _list(table["psi"], "psi", listed)]
        return NormalWishart(
            mean=[_number(mean[i], "mean") for i in at],
            kappa=_number(table["kappa"], "kappa"),
            psi=[[_number(psi[i][j], "psi") for j in at] for i in at],
            df=_number(table["df"], "df"),
        )
    except SymselError as error:
        raise type(error)(f"in the prior {os.fspath(path)}: {error}") from None


def _table(path: str | os.PathLike[str]) -> dict[str, Any]:
    try:
        with open(os.path.expanduser(path), "rb") as file:
            raw = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        raise SymselError(f"cannot read it: {getattr(error, 'strerror', error)}") from None
    if len(raw) > MAX_BYTES:
        raise TooLarge(f"it is past the limit of {MAX_BYTES:,} bytes")
    try:
        return tomllib.loads(raw.decode("utf-8-sig"), parse_float=lambda x: x.replace("_", ""))
    except (ValueError, RecursionError) as error:
        raise SymselError(f"it is not TOML in UTF-8: {str(error)[:200]}") from None


def _names(value: Any) -> list[str]:
    if not isinstance(value, list) or not all(isinstance(name, str) for name in value):
        raise SymselError('variables must be a list of names, such as ["a", "b"]')
    if len(set(value)) < len(value):
        raise SymselError("variables lists a name twice")
    return value


def _list(value: Any, what: str, names: Sequence[str]) -> list[Any]:
    entries = value if isinstance(value, list) else [value]
    if len(entries) != len(names):
        raise SymselError(f"{what} needs one entry for each of {listing(names)}")
    return entries


def _number(value: Any, key: str) -> Any:
    if isinstance(value, bool) or not isinstance(value, int | str):
        raise SymselError(f"{key} holds a {type(value).__name__} where a number belongs")
    return rational(exact(value, key))
