"""A model in another language. Each code export prints the form in `form.py`, and agrees with `predict`."""

import inspect
from importlib import import_module
from typing import Any

from glasswood.errors import ExportError, OptionError
from glasswood.models.model import Model

TARGETS = {
    "sql": ("sql", "sql"),
    "python": ("scripts", "python"),
    "javascript": ("scripts", "javascript"),
    "onnx": ("onnx", "onnx_bytes"),
    "dot": ("dot", "dot"),
    "svg": ("picture", "svg"),
}
"""Each target's module, which is imported on first use, and its function."""


def export(model: Model, to: str, **options: Any) -> str | bytes:
    """The model as text, or for ONNX as bytes."""
    if to not in TARGETS:
        raise OptionError(f"There is no export {to!r}. Choose one of: {', '.join(TARGETS)}.")
    module, function = TARGETS[to]
    try:
        write = getattr(import_module(f"{__name__}.{module}"), function)
    except ModuleNotFoundError as error:
        if error.name != "onnx":
            raise
        raise ExportError(
            'The ONNX export needs the onnx package. Run pip install ".[onnx]" in Glasswood\'s folder.'
        ) from error
    known = list(inspect.signature(write).parameters)[1:]
    if unknown := sorted(set(options) - set(known)):
        takes = ", ".join(known) or "none"
        raise OptionError(f"The {to} export has no option {unknown[0]}. It takes {takes}.")
    return write(model, **options)
