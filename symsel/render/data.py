"""Reports as JSON."""

import json
from collections.abc import Mapping
from string.templatelib import Template
from typing import Any

from symsel.algebra.numbers import decimal
from symsel.render.code import SourcePrinter
from symsel.render.prose import figure_text, is_formula
from symsel.render.report import Figure, Formula, Report
from symsel.render.text import TextWriter

DIGITS = 15


def as_json(report: Report, digits: int | None = None) -> str:
    """Return the report's data. Counts are integers, and other numbers are decimal strings."""
    wanted, source, plain = digits or DIGITS, SourcePrinter(), TextWriter(report, digits)

    def encoded(value: Any) -> Any:
        match value:
            case None | bool() | int() | str():
                return value
            case Mapping():
                return {key: encoded(item) for key, item in value.items()}
            case list() | tuple():
                return list(map(encoded, value))
            case Template():
                return plain.line(value)
            case Figure(number) if number is None or is_formula(number):
                return encoded(number)
            case Figure():
                return figure_text(value, wanted)
            case Formula(formula):
                return source(formula).replace("\n", " ")
        if is_formula(value):
            return encoded(Formula(value))
        return decimal(value, wanted)

    return json.dumps(encoded(report.data), indent=2) + "\n"
