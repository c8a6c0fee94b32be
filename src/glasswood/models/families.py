"""Where a later stage keeps what is particular to one family of models."""

from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any


@cache
def _module(name: str) -> Any:
    return import_module(name) if find_spec(name) else None


def family_part(package: str, model: Any, name: str) -> Any:
    """`name` in the module `package.families.FAMILY`, or None if the general code serves this model."""
    return getattr(_module(f"{package}.families.{model.family}"), name, None)
