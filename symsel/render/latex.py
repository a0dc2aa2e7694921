"""Reports as LaTeX: a fragment to put in a paper, or a whole document."""

from itertools import batched

from symsel.render.prose import Writer, filled, numeric_columns
from symsel.render.report import Block, Equation, Grid, Heading, Paragraph, Report, Table
from symsel.render.tex import TexPrinter, escaped, notation_tex, width

PACKAGES = r"\usepackage{amsmath,amssymb,array,booktabs,longtable}"
_GAP = 2.4  # between columns, in digits
_LINES = 1000  # of source in a paragraph: TeX holds a paragraph in memory whole


class TexWriter(Writer):
    """What LaTeX and Markdown share: their formulas. ``room`` is the page's width, in digits."""

    printer = TexPrinter
    room = 66.0  # the text of LaTeX's own article class
    next_row = r" \\"

    def words(self, text: str) -> str:
        return escaped(text)

    def notation(self, text: str) -> str:
        return notation_tex(text)

    def name(self, text: str) -> str:
        return self.formula.symbol(text)

    def math(self, formula: str) -> str:
        return "$" + formula.replace("\n", " ").strip() + "$"

    def array(self, grid: Grid) -> str | None:
        """Return a matrix with its labels, or None if it does not fit on the page."""
        rows = [[self.maths(grid.left), *map(self.formula, grid.columns)]]
        widths = list(map(width, rows[0]))
        for label, entries in zip(grid.rows, grid.entries, strict=True):
            rows.append([self.formula(cell).replace("\n", " ") for cell in (label, *entries)])
            widths = list(map(max, widths, map(width, rows[-1]), strict=True))
            if sum(widths) + _GAP * len(widths) > self.room or len(rows) > 20:
                return None
        tall = r"\rule[-2.4ex]{0pt}{6.4ex}" if any(r"\frac" in "".join(row) for row in rows) else ""
        body = [
            tall + " & ".join(rf"\displaystyle {cell}" if tall else cell for cell in row)
            for row in rows[1:]
        ]
        return "\n".join(
            [
                rf"\begin{{array}}{{c|{'c' * len(grid.columns)}}}",
                " & ".join(rows[0]) + self.next_row + r" \hline",
                f"{self.next_row}\n".join(body),
                r"\end{array}",
            ]
        )


class LatexWriter(TexWriter):
    def block(self, block: Block) -> str:
        match block:
            case Heading(text):
                return rf"\subsection*{{{self.prose(text)}}}"
            case Paragraph(text):
                return rf"\noindent {self.prose(text)}\par\smallskip"
            case Equation():
                return self._equation(block)
            case Grid():
                if (array := self.array(block)) is None:
                    return "\n\n".join(map(self.block, block.as_list()))
                condition = "" if block.condition is None else self._condition(block.condition)
                return f"\\[\n{array}\n\\]" + (condition and f"\n\\noindent{condition}\\par")
            case Table():
                return self._table(block)

    def _condition(self, condition: object) -> str:
        return rf"\allowbreak\hspace*{{\fill}}\mbox{{\quad({self.prose(condition)})}}"

    def _equation(self, equation: Equation) -> str:
        """Set a formula as a ragged paragraph, which breaks between terms and between pages."""
        lines = filled(f"{self.maths(equation.left)} = {self.maths(equation.right)}", 100)
        pieces = [
            "$\\displaystyle " + "\n".join(piece) + "$"
            for piece in batched(lines, _LINES, strict=False)
        ]
        condition = "" if equation.condition is None else self._condition(equation.condition)
        return (
            r"{\raggedright\leftskip=3em\lineskiplimit=3pt\lineskip=3pt\noindent\hskip-2em"
            + "\n"
            + "\\par\n".join(pieces)
            + condition
            + r"\par}\smallskip"
        )

    def _table(self, table: Table) -> str:
        rows = [[self.prose(cell) for cell in row] for row in (table.header, *table.rows)]
        natural = [max(map(_cell_width, column)) for column in zip(*rows, strict=True)]
        room = self.room - _GAP * (len(natural) - 1)
        size = ""
        if sum(natural) > room:
            size, room = r"\footnotesize", room * 1.17
        cap = _cap(natural, room)
        share = cap / room * (1 - _GAP * (len(natural) - 1) / self.room)
        wrapping = rf">{{\raggedright\arraybackslash}}p{{{share:.3f}\linewidth}}"
        columns = "".join(
            ("r" if right else "l") if wide <= cap else wrapping
            for wide, right in zip(natural, numeric_columns(table), strict=True)
        )
        head, *body = (" & ".join(row) + r" \\" for row in rows)
        return "\n".join(
            [
                rf"{{{size}\begin{{longtable}}{{@{{}}{columns}@{{}}}}",
                rf"\toprule {head} \midrule \endhead",
                *body,
                r"\bottomrule",
                r"\end{longtable}}",
            ]
        )


def _cell_width(cell: str) -> float:
    pieces = cell.split("$")
    return sum(map(width, pieces[1::2])) + 1.05 * sum(map(len, pieces[::2]))


def _cap(widths: list[float], room: float) -> float:
    """Return the width to which the widest columns must be cut, so that all fit in ``room``."""
    for k, wide in enumerate(sorted(widths)):
        if wide > (share := room / (len(widths) - k)):
            return share
        room -= wide
    return max(widths)


def as_latex(report: Report, digits: int | None = None, *, standalone: bool = False) -> str:
    """Return the report as LaTeX that needs only standard packages."""
    writer = LatexWriter(report, digits)
    title = writer.prose(report.title)
    if standalone:
        writer.room = 92
    body = "\n\n".join(map(writer.block, report.blocks))
    if not standalone:
        caption = rf"\par\medskip\noindent\textbf{{\boldmath {title}}}\par\nopagebreak\smallskip"
        return f"% Needs {PACKAGES}\n{{\\emergencystretch=6em\n{caption}\n\n{body}\n\\par}}\n"
    return "\n".join(
        [
            r"\documentclass[a4paper]{article}",
            r"\usepackage[margin=2cm]{geometry}",
            PACKAGES,
            r"\emergencystretch=6em",
            r"\begin{document}",
            rf"\section*{{\raggedright\boldmath {title}}}",
            body,
            r"\end{document}",
            "",
        ]
    )
