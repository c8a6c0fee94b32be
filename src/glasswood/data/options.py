"""What a user can say about a file, where the file does not say it."""

from dataclasses import dataclass

from glasswood.data.origin import DecimalMark, quoted
from glasswood.errors import OptionError

SEPARATOR_NAMES = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}


@dataclass(frozen=True)
class ReadOptions:
    """None leaves the choice to the reader."""

    encoding: str | None = None
    separator: str | None = None
    """One character, or one of `SEPARATOR_NAMES`."""
    sheet: str | int | None = None
    """A worksheet's name, or its position counting from 1."""
    decimal: DecimalMark | None = None
    """The decimal mark of columns that do not show theirs, such as one with only 1,234 and 5,678."""
    day_first: bool | None = None
    header_line: int | None = None
    """The line with the column names, counting from 1. With 0 there is none, and the names are x0, x1, ..."""

    def __post_init__(self) -> None:
        if self.separator is not None:
            separator = SEPARATOR_NAMES.get(self.separator.lower(), self.separator.replace("\\t", "\t"))
            if len(separator) != 1 or not separator.isascii() or separator in '"\r\n':
                names = ", ".join(SEPARATOR_NAMES)
                raise OptionError(
                    f"The separator is one ASCII character or one of {names}, not {quoted(separator)}."
                )
            object.__setattr__(self, "separator", separator)
        if self.decimal not in (None, ".", ","):
            raise OptionError(f"The decimal mark is '.' or ',', not {quoted(self.decimal)}.")
        if self.header_line is not None and self.header_line < 0:
            raise OptionError("The header line counts from 1. Use 0 for a file without a header.")
        if self.encoding is not None:
            try:
                "a".encode(self.encoding)
            except (LookupError, UnicodeError) as error:
                message = f"{quoted(self.encoding)} is not an encoding. Try utf-8, cp1252 or gb18030."
                raise OptionError(message) from error
