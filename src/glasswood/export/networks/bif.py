"""A network in the Bayesian Interchange Format.

BIF has no way to quote a name that all its readers accept. Names are therefore written as plain words, and a
property keeps the real ones for `read_bif`.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from urllib.parse import quote

import msgspec

from glasswood.models.networks.bif import PROPERTY, Extras
from glasswood.models.networks.model import NetworkModel
from glasswood.models.stored.networks import StoredVariable, stored
from glasswood.models.stored.terms import Terms

_KEYWORDS = frozenset(
    {"network", "variable", "probability", "property", "type", "discrete", "default", "table"}
)
_SIGNS = str.maketrans({"≤": " le ", "≥": " ge ", "<": " lt ", ">": " gt "})
_WHOLE_NUMBER = re.compile(r"0|[1-9][0-9]{0,8}")


def bif(model: NetworkModel) -> str:
    terms = Terms(model.schema)
    every = stored(terms, model).variables
    # A variable with one state says nothing, and some readers refuse it.
    variables = {one.name: one for one in [one for one in every if len(one.states) > 1] or every}
    words = dict(zip(variables, _words(list(variables), "v"), strict=True))
    states = {name: _words(one.states, "s") for name, one in variables.items()}
    lines = ["network glasswood {", "}"]
    for name, one in variables.items():
        lines.append(f"variable {words[name]} {{")
        lines.append(f"  type discrete [ {len(states[name])} ] {{ {', '.join(states[name])} }};")
        lines += [*_property(one, words[name], states[name], terms), "}"]
    for name, one in variables.items():
        parents = [parent for parent in one.parents if parent in variables]
        condition = f" | {', '.join(words[parent] for parent in parents)}" if parents else ""
        lines.append(f"probability ( {words[name]}{condition} ) {{")
        for given, row in zip(product(*(states[parent] for parent in parents)), one.table, strict=True):
            start = f"({', '.join(given)})" if given else "table"
            lines.append(f"  {start} {', '.join(map(repr, row))};")
        lines.append("}")
    return "\n".join(lines) + "\n"


def _words(names: Sequence[str], prefix: str) -> list[str]:
    """Distinct identifiers. A state may also be a whole number."""
    words: dict[str, None] = {}
    for place, name in enumerate(names, 1):
        word = re.sub(r"\W+", " ", name.translate(_SIGNS), flags=re.ASCII).strip().replace(" ", "_")
        is_number = prefix == "s" and _WHOLE_NUMBER.fullmatch(name)
        if not is_number and (not word[:1].isalpha() or word in _KEYWORDS):
            word = f"{prefix}_{word or place}"
        while word in words:
            word = f"{word}_{place}"
        words[word] = None
    return list(words)


def _property(one: StoredVariable, word: str, states: list[str], terms: Terms) -> Iterator[str]:
    column = next((column for column in terms.schema.columns if column.name == one.name), None)
    extras = Extras(
        name=None if word == one.name else one.name,
        states=() if states == one.states else tuple(one.states),
        hidden=one.hidden,
        column=column if column and column.categories != tuple(one.states) else None,
        cuts=tuple(one.cuts),
        pooled=one.pooled,
    )
    if extras != Extras():
        yield f'  property {PROPERTY} = "{quote(msgspec.json.encode(extras), safe=":")}";'
