"""A spreadsheet would run a CSV cell that starts like a formula. An apostrophe in front makes it text."""

import re
from dataclasses import dataclass
from typing import Any

from ...errors import Notice, counted

# Spreadsheets in some languages take the full-width signs too.
FORMULA_START = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
SIGNED_NUMBER = re.compile("[+-][0-9]+")  # such as the label -1


@dataclass
class FormulaGuard:
    """In a marked file, a text that already looks escaped gets an apostrophe too, so that `unescaped` gives it back."""

    is_marked: bool
    count: int = 0  # the cells that it has changed so far

    def escaped(self, cell: Any) -> Any:
        if not isinstance(cell, str) or SIGNED_NUMBER.fullmatch(cell):
            return cell
        if not FORMULA_START.match(cell.lstrip("'") if self.is_marked else cell):
            return cell
        self.count += 1
        return "'" + cell

    def warnings(self, *, is_complete: bool = True) -> list[Notice]:
        """`is_complete` says whether the guard has seen the whole file."""
        if is_complete and not self.count:
            return []
        remedy = "For the cells as they are, set exact=true, or take XLSX, which is safe in a spreadsheet."
        if not is_complete:
            detail = (
                "Any cell that starts like a formula gets an apostrophe in front. The start of this large file has "
                f"{self.count:,}, and count_escapes=true counts them all."
            )
            return [Notice("formulas_not_counted", f"{detail} {remedy}", at_least=self.count)]
        cells = counted(self.count, "cell that starts", "cells that start")
        detail = f"{cells} like a formula got an apostrophe in front."
        return [Notice("formulas_escaped", f"{detail} {remedy}", count=self.count)]


def unescaped(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA_START.match(cell.lstrip("'")) else cell
