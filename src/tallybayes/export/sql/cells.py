"""A table's cells as numbers and categories, with the clean-ups that training needed.

An engine may hold a column as text, or have parsed it. Text that cannot be read fails the query.
"""

import re

from sqlglot import exp

from tallybayes._errors import TallybayesError
from tallybayes._types import Name
from tallybayes.export.cells import Cells
from tallybayes.export.sql import idioms
from tallybayes.export.sql.engine import Engine
from tallybayes.export.sql.expressions import Sql, case, cast
from tallybayes.export.sql.idioms import checked, filled, idiom
from tallybayes.export.sql.query import harmless
from tallybayes.schema import cleanups
from tallybayes.schema.numbers import COMMA, POINT

_MINUS_SIGNS = "-−－(（"
_ADORNMENT = re.compile(rf"[.,]-|[{_MINUS_SIGNS}]|[^{_MINUS_SIGNS}0]+")
_TRIMMED = "CASE WHEN x LIKE ' %' OR x LIKE '% ' THEN TRIM(x) ELSE x END"  # DuckDB trims slowly.
_WITHOUT_ZEROS = "CASE WHEN x LIKE '%.%' THEN RTRIM(RTRIM(x, '0'), '.') ELSE x END"
_WITH_SIGN_FIRST = "CASE WHEN x LIKE '%-' THEN '-' || RTRIM(x, '-') ELSE x END"
# A separator of thousands is followed by three digits. Without it, 1,5 and 0,500 would be whole.
_IS_MISPLACED = (
    "x LIKE '%{separator}%' AND ("
    "NOT (x LIKE '%{separator}___' OR x LIKE '%{separator}___{mark}%') "
    "OR x LIKE '%{mark}%{separator}%' OR x LIKE '%{separator}_{mark}%' "
    "OR x LIKE '0%' OR x LIKE '-0%')"
)


class CellReader:
    """Writes the expressions that read one column of the user's table."""

    def __init__(self, engine: Engine, name: Name, cell: Sql, cells: Cells) -> None:
        self.engine, self.name, self.cell, self.cells = engine, name, cell, cells
        self.field, self.is_text = cells.field, idiom(engine, idioms.IS_TEXT, x=cell)

    def text(self) -> Sql:
        """The cell as trimmed text, and NULL if it stands for a gap."""
        text = cast(self.cell.copy(), "nvarchar(max)" if self.engine.dialect == "tsql" else "text")
        if cleanups.PADDING in self.field.cleanups:
            text = filled(_TRIMMED if self.engine.dialect == "duckdb" else "TRIM(x)", x=text)
        gaps = list(map(self.engine.constant, self.cells.gaps))
        if len(gaps) <= 1:
            return exp.Nullif(this=text, expression=gaps[0]) if gaps else text
        is_gap = exp.In(this=self.engine.exact_text(text.copy()), expressions=gaps)
        return case([(is_gap, exp.Null())], text)

    def category(self) -> Sql:
        text = self.text()
        if self.cells.are_decimals:
            text = filled(_WITHOUT_ZEROS, x=text)
        if self.cells.must_be_text and self.is_text:
            why = "must be text, since some of its categories differ only in spelling"
            text = self.fail_where(text, self.is_parsed(), why)
        return self.engine.exact_text(text)

    def number(self) -> Sql:
        typed = self._typed_number()
        if self.cells.are_clean and self.engine.dialect not in ("mysql", "sqlite"):
            return self.engine.without_nan(typed)
        if cleanups.OTHER_NUMBERS in self.field.cleanups:
            return self.engine.without_nan(self.only_parsed(typed, "numbers"))
        if self.is_text is not None:
            return self.engine.without_nan(case([(self.is_text, self._written_number())], typed))
        if cleanups.GROUPS + POINT in self.field.cleanups:  # 1.234 depends on the column's type.
            return self.only_parsed(typed, "numbers")
        return self.engine.without_nan(self._written_number())

    def is_parsed(self) -> Sql:
        return filled("NOT is_text AND x IS NOT NULL", is_text=self.is_text, x=self.cell)

    def only_parsed(self, value: Sql, what: str) -> Sql:
        """Return the value of a column that SQL cannot read from its text."""
        why = f"had {what} in a form that SQL cannot read"
        if self.is_text is None:
            raise TallybayesError(
                f"Column {self.name!r} {why}. Convert them and train again, or export to 'python'."
            )
        is_written = filled("is_text AND x IS NOT NULL", is_text=self.is_text, x=self.text())
        return self.fail_where(value, is_written, f"{why}, so give it a type for {what}")

    def fail_where(self, value: Sql, is_bad: Sql | None, why: str, text: Sql = None) -> Sql:
        text = cast(self.cell.copy(), "text") if text is None else text
        return checked(self.engine, value, is_bad, text, f"column {harmless(self.name)} {why}")

    def _typed_number(self) -> Sql:
        """A number of single precision stands for its decimal, unless training had that too."""
        exact = cast(self.cell.copy(), "double")
        decimal = cast(cast(self.cell.copy(), "text"), "double")
        is_single = idiom(self.engine, idioms.IS_SINGLE, x=self.cell)
        was_single = cleanups.FLOAT32 in self.field.cleanups
        if self.engine.dialect == "postgres":  # Booleans and floats cast to no one type but text.
            text = "REPLACE(REPLACE(CAST(x AS TEXT), 'true', '1'), 'false', '0')"
            decimal = cast(filled(text, x=self.cell), "double")
            exact = cast(cast(decimal.copy(), "float"), "double")
            return case([(is_single, exact)], decimal) if was_single else decimal
        if was_single:
            return exact
        if self.engine.dialect == "mysql":
            return decimal
        return exact if is_single is None else case([(is_single, decimal)], exact)

    def _written_number(self) -> Sql:
        forms = cleanups.details(self.field, cleanups.AROUND)
        text = self.text()
        digits = _replaced(text, _adornments(forms))
        if any(set(form.partition("0")[2]) & set(_MINUS_SIGNS) for form in forms):
            digits = filled(_WITH_SIGN_FIRST, x=digits)
        plain = _replaced(digits, self._plain_spellings())
        is_bad = idiom(self.engine, idioms.IS_NO_NUMBER, x=plain)
        separator = POINT if self.field.decimal == COMMA else COMMA
        if cleanups.GROUPS + separator in self.field.cleanups:
            mark = COMMA if separator == POINT else POINT
            is_misplaced = filled(_IS_MISPLACED.format(separator=separator, mark=mark), x=digits)
            is_bad = is_misplaced if is_bad is None else exp.or_(is_bad, is_misplaced)
        number = self.fail_where(cast(plain, "double"), is_bad, "holds no number")
        for sign in "%％":
            if any(sign in form for form in forms):
                share = "number / CASE WHEN STRPOS(x, sign) > 0 THEN 100 ELSE 1 END"
                number = filled(share, number=number, x=text, sign=sign)
        return number

    def _plain_spellings(self) -> dict[str, str]:
        """The replacements that turn the column's bare numbers into plain ones, in order."""
        replacements = dict.fromkeys(cleanups.details(self.field, cleanups.GROUPS), "")
        if self.field.decimal == COMMA:
            replacements[COMMA] = POINT
        for word, digit in ("true", "1"), ("false", "0"):
            if cleanups.BOOLEAN_WORDS in self.field.cleanups:
                replacements |= dict.fromkeys([word, word.title(), word.upper()], digit)
        return replacements


def _adornments(forms: list[str]) -> dict[str, str]:
    """The replacements that take signs, units and spaces off numbers of these forms, in order."""
    adornments = {each.strip(" ") for form in forms for each in _ADORNMENT.findall(form)}
    longest_first = sorted(adornments - {"", "-"}, key=lambda each: (-len(each), each))
    replacements = {each: "-" if each in _MINUS_SIGNS else "" for each in longest_first}
    return replacements | {" ": ""} if forms else {}


def _replaced(text: Sql, replacements: dict[str, str]) -> Sql:
    for old, new in replacements.items():
        text = filled("REPLACE(x, old, new)", x=text, old=old, new=new)
    return text
