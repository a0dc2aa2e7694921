"""The base class of results: one report gives every format."""

from abc import ABC, abstractmethod

from symsel.render.report import Report


class Result(ABC):
    """Something that shows itself in a terminal and in Jupyter, and renders to any format."""

    @abstractmethod
    def report(self) -> Report:
        """Return what the result says, in no particular format."""
