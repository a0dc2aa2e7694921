"""The errors that symsel raises on purpose."""


class SymselError(ValueError):
    """Input that symsel cannot use. The message names the cause."""


class TooLarge(SymselError):
    """A request past one of the limits that docs/limits.md states."""


def whole_number(value: object, what: str, *, least: int, most: int) -> int:
    """Return ``value`` as an int from ``least`` to ``most``, or say what is wrong with it."""
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise SymselError(f"{what} must be a whole number, not {value!r}")
    number: int = value.__index__()
    if number < least:
        raise SymselError(f"{what} must be at least {least}, not {number}")
    if number > most:
        raise TooLarge(f"{what} is past the limit of {most:,}")
    return number
