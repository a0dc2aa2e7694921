"""TeX for formulas, for our own notation and for users' text. LaTeX and Markdown share it.

Commands are all made of letters, since Markdown reads a backslash before a comma as an escape.
"""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

lazy import sympy

from symsel.algebra.names import GREEK, SUBSCRIPTS, SUPERSCRIPTS
from symsel.render.formula import Factor, Printer

FRACTION_WIDTH = 46  # in digits: a fraction cannot break, so a wider one is set as a product

_OPERATORS = (
    "≥:geq ≤:leq ≠:neq ≈:approx ∞:infty ∅:emptyset ·:cdot ×:times →:to ±:pm ∈:in …:ldots ⋯:cdots "
    "∣:mid |:mid √:surd ∫:int ∑:sum ∏:prod ∂:partial ∘:circ ⊗:otimes ∝:propto ~:sim ∼:sim {:lbrace "
    "}:rbrace µ:mu ⊂:subset ⊆:subseteq ∪:cup ∩:cap ⇒:Rightarrow ⇔:Leftrightarrow ≡:equiv"
)
_COMMANDS = {letter: name for name, letter in GREEK.items()} | {
    pair[0]: pair[2:] for pair in _OPERATORS.split()
}
_MARKS = {mark: f"\\{name} " for mark, name in _COMMANDS.items()} | {
    "−": "-",
    "′": "'",
    "*": r"^\ast ",
    "°": r"^\circ ",
    "½": r"\tfrac12 ",
    "ℝ": r"\mathbb{R}",
    "ℰ": r"\mathcal{E}",
    "§": r"\S ",
    **{mark: "\\" + mark for mark in "%&#"},
}
_LOW = {mark: plain for plain, mark in SUBSCRIPTS.items()}
_HIGH = {mark: plain for plain, mark in SUPERSCRIPTS.items()} | {"ᵀ": r"\top "}
_ACCENTS = {"\N{COMBINING MACRON}": "bar", "\N{COMBINING CIRCUMFLEX ACCENT}": "hat"}
_LETTER = "A-Za-z0-9" + "".join(GREEK.values())
_TOKEN = re.compile(
    rf"(?P<low>[{''.join(_LOW)}]+)|(?P<high>[{''.join(_HIGH)}]+)"
    rf"|(?P<script>[_^√])(?:\((?P<group>[^()]*)\)|(?P<run>[−-]?[{_LETTER}½·]+))"
    rf"|(?P<letter>.)(?P<accent>[{''.join(_ACCENTS)}])"
    r"|(?P<word> ?(?:Var|Cov|RSS|SS|CD|\btr\b|\b[a-z]{3,}\b|\b(?:if|at|or|of|as)\b) ?)"
    r"|(?P<comma>(?<=\d),(?=\d{3}))|.",
    re.DOTALL,
)


def notation_tex(text: str) -> str:
    r"""Return our light Unicode notation as TeX.

    >>> notation_tex("B_JI φ₁²")
    'B_{JI} \\phi _{1}^{2}'
    """
    return _TOKEN.sub(_token_tex, text)


def _token_tex(token: re.Match[str]) -> str:
    if token["low"] or token["high"]:
        mark, table = ("_", _LOW) if token["low"] else ("^", _HIGH)
        return f"{mark}{{{''.join(map(table.__getitem__, token[0]))}}}"
    if token["script"]:
        command = r"\sqrt" if token["script"] == "√" else token["script"]
        inner = token["group"] or token["run"] or ""
        return (
            f"{command}{{{inner if inner.isascii() and inner.isalnum() else notation_tex(inner)}}}"
        )
    if token["accent"]:
        return f"\\{_ACCENTS[token['accent']]}{{{notation_tex(token['letter'])}}}"
    if token["word"]:
        return f"\\mathrm{{{token[0].replace(' ', '~')}}}"
    return "{,}" if token["comma"] else _MARKS.get(token[0], token[0])


_ESCAPES = {mark: "\\" + mark for mark in "%&#_${}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\texttt{\char18}",
    "[": "{[}",
    "*": "{*}",
    "§": r"\S{}",
    "\N{NO-BREAK SPACE}": "~",
}
_TEXT_FONT = "–—‘’“”ßøØæÆœŒłŁ£€"
_TEXT_ACCENTS = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327"


def escaped(text: str) -> str:
    r"""Return ``text`` so that pdflatex prints it as typed. A letter that it lacks shows its code.

    >>> escaped("R&D_1")
    'R\\&D\\_1'
    """
    text = unicodedata.normalize("NFC", text)
    pieces = re.findall(r"\S{12}(?=\S{12})|\S{1,23}|\s", text)  # a very long word may break
    return "".join(
        "".join(map(_character, piece)).replace("--", "-{}-").replace("--", "-{}-")
        + (r"\allowbreak{}" if len(piece) == 12 and following.strip() else "")
        for piece, following in zip(pieces, [*pieces[1:], ""], strict=False)
    )


def _character(c: str) -> str:
    if c in _ESCAPES:
        return _ESCAPES[c]
    if c.isspace():
        return " "
    base, *accents = list(unicodedata.normalize("NFD", c))
    latin = base.isascii() and base.isprintable() and len(accents) < 2
    if c in _TEXT_FONT or (latin and all(accent in _TEXT_ACCENTS for accent in accents)):
        return c
    if c in _MARKS or c in _LOW or c in _HIGH:
        return rf"\ensuremath{{{notation_tex(c)}}}"
    return f"{{[}}U+{ord(c):04X}]"


def width(tex: str) -> float:
    """Return about how many digits wide a formula is."""
    if len(tex) > 3000:
        return len(tex) / 10
    # Each character becomes as many dots as it is tenths of a digit wide.
    tex = re.sub(r"\\(?:mathrm|text|allowbreak|[Bb]ig[lr])\b", "", tex)
    tex = re.sub(r"\\(?!frac)[A-Za-z]+", "n", tex).replace(r"\frac", "\0")
    tex = re.sub(r"[_^]\{([^{}]*)\}", lambda script: "\1" * (8 * len(script[1]) + 1), tex)
    tex = re.sub(r"[^\0\1{}]", lambda c: "\1" * _tenths(c[0]), tex)
    tex = re.sub(r"\0\{(\x01*)\}\{(\x01*)\}", lambda f: max(f[1], f[2]) + "\1" * 5, tex)
    return tex.count("\1") / 10


def _tenths(c: str) -> int:
    if c in "+-=<>":
        return 25
    return 0 if c.isspace() else 16 if c.isupper() else 12 if c.isalpha() else 10


class TexPrinter(Printer):
    """Formulas whose long sums stand in plain brackets, where TeX can break them."""

    def symbol(self, name: str) -> str:
        if not (parts := self.spelling(name)):
            return rf"\text{{{escaped(name)}}}"
        letter = f"\\{parts[0]}" if parts[0] in GREEK else parts[0]
        return f"{letter}_{{{parts[1]}}}" if parts[1] else letter

    def power(self, base: str, exponent: int) -> str:
        return f"{base}^{{{exponent}}}"

    def bracket(self, text: str) -> str:
        return rf"\Bigl({text}\Bigr)" if r"\frac" in text else f"({text})"

    def number(self, digits: str) -> str:
        mantissa, _, exponent = digits.replace("%", r"\%").partition("e")
        if len(mantissa) > FRACTION_WIDTH:
            mantissa = "\n\\allowbreak ".join(re.findall(".{1,10}", mantissa))
        return rf"{mantissa} \times 10^{{{int(exponent)}}}" if exponent else mantissa

    def relation(self, sign: str) -> str:
        return {">=": r"\geq", "<=": r"\leq", "==": "=", "!=": r"\neq"}.get(sign, sign)

    def other(self, expr: Any) -> str:
        names = {symbol: self.symbol(symbol.name) for symbol in expr.atoms(sympy.Symbol)}
        return str(sympy.latex(expr, symbol_names=names))

    def product(
        self, top: str, above: Sequence[Factor], bottom: str, below: Sequence[Factor]
    ) -> str:
        if not below and not bottom:
            return _beside(top, above) or "1"
        # A fraction in ν alone leads its term, as k does in Lemma 5.
        symbols = set().union(*(factor.node.free_symbols for factor in below))
        alike = [
            f
            for f in above
            if f.key[0] == 2 and len(f.text) < 20 and f.node.free_symbols <= symbols
        ]
        short = [factor for factor in above if len(factor.text) < 40]
        leading = len(symbols) <= 1 and all(factor.key[0] == 2 for factor in below)
        for inside in (alike,) if leading else (above, short, []):
            over, under = _level(top, inside), _level(bottom, below)
            if max(width(over), width(under)) <= FRACTION_WIDTH:
                outside = [factor for factor in above if not any(factor is f for f in inside)]
                return _beside(rf"\frac{{{over}}}{{{under}}}", outside)
        divisor = _beside(bottom, below)
        bare = len(below) + bool(bottom) == 1
        return (
            (_beside(top, above) or "1")
            + "\n\\allowbreak /"
            + (divisor if bare else f"({divisor})")
        )


def _beside(first: str, factors: Sequence[Factor]) -> str:
    text = first
    for k, factor in enumerate(factors):
        if not text:
            text = factor.text
        elif (factor.key[0] == 2 and k) or k % 8 == 7:
            text += "\n\\allowbreak " + factor.text
        elif factor.text.startswith(r"\text") or (text.endswith("}") and r"\text" in text[-60:]):
            text += r"\thinspace " + factor.text
        else:
            text += " " + factor.text
    return text


def _level(first: str, factors: Sequence[Factor]) -> str:
    """Return one level of a fraction, where a lone sum needs no brackets."""
    text = _beside(first, factors).replace("\n\\allowbreak", "").replace("\n", " ") or "1"
    lone = not first and len(factors) == 1 and text.startswith("(") and text.endswith(")")
    return text[1:-1] if lone else text
