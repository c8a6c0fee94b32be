"""Output paths, which are checked before the work that fills them."""

import os
import shlex
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from glasswood.cli import terminal
from glasswood.errors import OptionError

if TYPE_CHECKING:
    from glasswood.models.model import Model

STANDARD_STREAM = "-"


def check_outputs(
    outputs: Sequence[str | None], inputs: Sequence[str | None], *, streams: bool = False
) -> None:
    """Each output must be writable, and be neither an input nor another output. `streams` allows "-"."""
    paths = [path for path in outputs if path is not None and not (streams and path == STANDARD_STREAM)]
    for place, path in enumerate(paths):
        if problem := _problem(path, [name for name in inputs if name is not None], paths[:place]):
            raise OptionError(f"Cannot write {path or repr(path)}: {problem}. Choose another path.")


def deliver(content: str | bytes, path: str | None) -> None:
    """Write a whole file, or to standard output."""
    if path is None or path == STANDARD_STREAM:
        return terminal.emit(content)
    from glasswood.data.atomic import atomic_writer

    with atomic_writer(path) as stream:
        stream.write(content.encode() if isinstance(content, str) else content)
    return terminal.remark(f"Wrote {path}.")


def save_model(model: "Model", path: str | None) -> None:
    if path is None:
        return terminal.remark("The model was not saved. To keep it, give -o model.json.")
    model.save(path)
    return terminal.remark(f"Wrote {path}.")


def command_line(words: list[str]) -> str:
    """The command as a model file records it."""
    # A file name need not be valid Unicode, but the model file must be.
    return shlex.join(["glasswood", *words]).encode(errors="backslashreplace").decode()


def _problem(path: str, inputs: list[str], earlier: list[str]) -> str | None:
    if path == STANDARD_STREAM:
        return "standard output already carries this command's results"
    if not path or os.path.isdir(path) or path.endswith(os.sep):
        return "it names a folder, not a file"
    if os.path.exists(path) and not os.path.isfile(path):
        return None
    if any(_same_file(path, name) for name in inputs):
        return "it is an input of this command, and would be lost"
    final = Path(os.path.realpath(path))
    if any(final == Path(os.path.realpath(other)) for other in earlier):
        return "it is given for two outputs"
    if not os.path.isdir(final.parent):
        return f"there is no folder {os.path.dirname(path) or final.parent}"
    try:
        final.stat()
    except FileNotFoundError:
        pass
    except OSError as error:
        return error.strerror
    if not all(os.access(place, os.W_OK) for place in (final.parent, final) if place.exists()):
        return "permission is denied"
    return None


def _same_file(path: str, other: str) -> bool:
    """Links count, and so does a file that the shell has put on standard input."""
    with suppress(OSError):
        return os.path.samestat(os.stat(path), os.stat(0 if other == STANDARD_STREAM else other))
    return False
