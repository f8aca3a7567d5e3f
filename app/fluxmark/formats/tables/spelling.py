"""How numbers, gaps and guarded text are spelled in a cell."""

import math
import re
import unicodedata

MISSING = {"", "nan", "na", "n/a", "#n/a", "<na>", "null", "none", "-", "--"}
DECIMAL_COMMA = re.compile(r"[-+−]?\d+,\d+([eE][-+]?\d+)?")
MAYBE_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2},\d{3}")
GROUPED_DIGITS = re.compile(r"[1-9]\d{0,2}([,.'\s])\d{3}(\1\d{3})*")
FORTRAN_EXPONENT = re.compile(r"(?<=[\d.])[dD](?=[-+]?\d+$)")
WHOLE_WITH_POINT = re.compile(r"(-?\d+)[.,]0*|-?\d\.\d+[eE][-+]?\d\d?")
UNIT = re.compile(r"[(\[].*[)\]]|[mnuµμ]?s|sec|seconds?|-*|#|n/a|units?|id|text|count")

# A spreadsheet runs a cell that starts so. Quotes already in front count, or undoing the guard
# would strip the user's own.
_FORMULA = re.compile(r"'*[ \n]*[=+\-@\t\r]")
_GUARDED = re.compile(f"'{_FORMULA.pattern}")
_PLAIN_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?\Z", re.ASCII)


def guarded(text: str) -> str:
    """Text that no spreadsheet will run."""
    return f"'{text}" if _FORMULA.match(text) and not _PLAIN_NUMBER.match(text) else text


def number(cell: str, decimal_comma: bool = False) -> float | None:
    """The cell's value, NaN for a missing one, and None if it is no number."""
    text = cell.strip()
    if text.casefold() in MISSING:
        return math.nan
    if decimal_comma:
        if "." in text:
            return None
        text = text.replace(",", ".")
    try:
        # Python alone reads 1_000, which in a table is a name.
        return None if "_" in text else float(FORTRAN_EXPONENT.sub("e", text).replace("−", "-"))
    except ValueError:
        return None


def is_number(cell: str) -> bool:
    """Whether a cell holds a value, with either decimal mark."""
    text = cell.strip()
    if _PLAIN_NUMBER.match(text):
        return True
    if text.casefold() in MISSING:
        return text.casefold() == "nan"
    return number(text, bool(DECIMAL_COMMA.fullmatch(text))) is not None


def proves_decimal_comma(cell: str) -> bool:
    """1,5 does; 1,500 could be fifteen hundred."""
    text = cell.strip()
    return bool(DECIMAL_COMMA.fullmatch(text)) and not MAYBE_THOUSANDS.fullmatch(text)


def identifier(cell: str) -> str:
    """An id as it was meant: spreadsheets and np.savetxt turn 12 into 12.0 and 1.2e+01."""
    text = cell.strip()
    if text.isdecimal():
        return unicodedata.normalize("NFKC", text)
    if not (match := WHOLE_WITH_POINT.fullmatch(text)):
        return text
    return match[1] or repr(float(text)).removesuffix(".0")


def shot_name(cell: str) -> str:
    """Shot numbers are whole and large, so 1,057,000 and 1.057.000 are 1057000."""
    text = cell.strip()
    return re.sub(r"\D", "", text) if GROUPED_DIGITS.fullmatch(text) else identifier(text)


def unguarded(cell: str) -> str:
    """Undo the quote that keeps a spreadsheet from running text."""
    return cell[1:] if _GUARDED.match(cell) else cell


def is_true(cell: str) -> bool:
    return identifier(cell).casefold() in ("true", "yes", "1")


def maybe_thousands(cell: str) -> bool:
    """1.000 and 1,000 are one to some and a thousand to others."""
    return bool(MAYBE_THOUSANDS.fullmatch(cell.replace(".", ",")))
