"""Templates that escape every value put into them."""

import re
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def _pixels(length: float) -> str:
    return f"{length:.1f}".removesuffix(".0")


def _well_formed(value: Any) -> Any:
    """Escaping cannot save a character that XML forbids. `Markup` is already fit to print."""
    return _NOT_IN_XML.sub("\ufffd", value) if type(value) is str else value


@cache
def _environment(package: str) -> Environment:
    environment = Environment(
        loader=PackageLoader(package),
        autoescape=True,
        finalize=_well_formed,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["px"] = _pixels
    return environment


def render(package: str, template: str, /, **values: Any) -> Markup:
    """Fill a template from a package's `templates` folder."""
    return Markup(_environment(package).get_template(template).render(values))


def asset(package: str, *names: str) -> Markup:
    """Our own style sheets or scripts from a package's `assets` folder, joined."""
    return Markup("\n".join((files(package) / "assets" / name).read_text("utf-8") for name in names))
