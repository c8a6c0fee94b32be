"""A network from a BIF file."""

import math
import os
import re
from itertools import product
from urllib.parse import unquote

import msgspec
import numpy as np

from glasswood.data.formats.content import as_utf8, load
from glasswood.data.origin import Origin, quoted
from glasswood.data.schema import Column, Schema
from glasswood.errors import DataError, ModelFileError
from glasswood.models.networks.bif_syntax import Blocks, Declared, Distribution
from glasswood.models.networks.model import NO_TARGET, NetworkModel
from glasswood.models.networks.network import MOST_CELLS, MOST_PARENTS
from glasswood.models.results import Record, Training
from glasswood.models.stored.networks import Body, StoredVariable, restored
from glasswood.models.stored.records import check_schema
from glasswood.models.stored.terms import Terms, Threshold, require

PROPERTY = "glasswood"

_LARGEST_FILE = 100_000_000
_ROUNDING = 0.0101
"""How far from 1 a row may sum: thirds are often written as 0.33."""
_BLOCK = re.compile(r"^[ \t]*(network|variable)\b[^{};]{0,200}\{", re.MULTILINE)


class Extras(Record, frozen=True):
    """What BIF cannot say of a variable. It travels in a property, as percent-encoded JSON."""

    name: str | None = None
    states: tuple[str, ...] = ()
    hidden: bool = False
    column: Column | None = None
    cuts: tuple[Threshold, ...] = ()
    pooled: bool = False


def read_bif(path: str | os.PathLike[str], target: str | None = None) -> NetworkModel:
    """The network in a BIF file, plain or gzipped. It answers queries and, with a `target`, predicts."""
    model = parse_bif(network_file_text(path), str(path))
    return model if target is None else model.for_target(target)


def network_file_text(path: str | os.PathLike[str]) -> str:
    origin = Origin(str(path))
    content = load(path, origin)
    if len(content) > _LARGEST_FILE:
        raise ModelFileError(f"{path} is larger than 100 MB, the limit for a network. Check the path.")
    try:
        return as_utf8(content, None, origin).decode()
    except DataError as error:
        raise ModelFileError(f"{path} is not text, so it holds no network. Check the path.") from error


def is_bif(text: str) -> bool:
    return _BLOCK.search(text) is not None


def parse_bif(text: str, source: str) -> NetworkModel:
    try:
        return _model(Blocks(text))
    except (ModelFileError, msgspec.MsgspecError, UnicodeError, RecursionError) as error:
        raise ModelFileError(
            f"{source} is not a valid BIF file: {error}. Correct it, or export it again."
        ) from error


def _model(blocks: Blocks) -> NetworkModel:
    declared = blocks.variables
    mentioned = [name for child, own in blocks.distributions.items() for name in (child, *own.parents)]
    for name in [*mentioned, *declared]:
        require(name in declared and declared[name].states, f"{quoted(name)} has no states")
        require(name in blocks.distributions, f"{quoted(name)} has no probabilities")
    families = [(child, *own.parents) for child, own in blocks.distributions.items()]
    cells = sum(math.prod(len(declared[name].states) for name in family) for family in families)
    require(
        cells <= MOST_CELLS and all(len(family) <= MOST_PARENTS + 1 for family in families),
        f"its tables pass the limit of {MOST_CELLS:,} cells or {MOST_PARENTS} parents",
    )
    extras = {word: _extras(one) for word, one in declared.items()}
    names = {word: word if own.name is None else own.name for word, own in extras.items()}
    variables, columns = [], []
    for word, own in extras.items():
        states, distribution = own.states or tuple(declared[word].states), blocks.distributions[word]
        variables.append(
            StoredVariable(
                name=names[word],
                states=list(states),
                hidden=own.hidden,
                cuts=list(own.cuts),
                pooled=own.pooled,
                parents=[names[parent] for parent in distribution.parents],
                table=_table(word, distribution, declared).tolist(),
            )
        )
        columns += [] if own.hidden else [own.column or Column(names[word], "categorical", states)]
    schema = Schema(tuple(columns), NO_TARGET)
    check_schema(schema)
    return restored(
        Terms(schema), Body(variables=variables), {"schema": schema, "training": Training("bif", 0)}
    )


def _extras(declared: Declared) -> Extras:
    ours = [words[2] for words in declared.properties if len(words) == 3 and words[:2] == [PROPERTY, "="]]
    return msgspec.json.decode(unquote(ours[0]), type=Extras) if ours else Extras()


def _table(name: str, own: Distribution, declared: dict[str, Declared]) -> np.ndarray:
    width, given = len(declared[name].states), list(product(*(declared[at].states for at in own.parents)))
    for states in own.rows.keys() - set(given):
        raise ModelFileError(f"the parents of {quoted(name)} have no states {quoted(', '.join(states))}")
    rows: list[list[float] | None] = [own.default] * len(given)
    if own.table is not None:
        require(len(own.table) == width * len(given), f"the table of {quoted(name)} has the wrong length")
        # In a flat table the variable's own state changes slowest.
        rows = np.reshape(own.table, (width, -1)).T.tolist()
    rows = [own.rows.get(states, row) for states, row in zip(given, rows, strict=True)]
    require(
        all(row is not None and len(row) == width for row in rows),
        f"{quoted(name)} needs {width} probabilities for each combination of its parents' states",
    )
    table = np.array(rows, float)
    require(((table >= 0) & (table <= 1)).all(), f"a probability of {quoted(name)} lies outside 0 to 1")
    sums = table.sum(axis=1, keepdims=True)
    require((np.abs(sums - 1) <= _ROUNDING).all(), f"some probabilities of {quoted(name)} do not sum to 1")
    return np.where(np.abs(sums - 1) < 1e-12, table, table / sums)
