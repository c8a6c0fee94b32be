"""The model file: readable, versioned JSON, which docs/model-file.md describes.

Every later release must open what this one writes. A new kind of model is a new tag in `Body`; `VERSION`
rises only if the meaning of an existing field changes.
"""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from glasswood.data.atomic import atomic_writer
from glasswood.data.schema import Schema
from glasswood.errors import ModelFileError
from glasswood.models.fuzzy.model import FuzzyModel
from glasswood.models.model import Model
from glasswood.models.results import Record
from glasswood.models.rule_model import RuleModel
from glasswood.models.stored.fuzzy import StoredFuzzy, restored_fuzzy, stored_fuzzy
from glasswood.models.stored.records import check_schema, plain, restored_costs, restored_training
from glasswood.models.stored.rules import StoredRules, restored_rules, stored_rules
from glasswood.models.stored.terms import Terms
from glasswood.models.stored.trees import StoredTree, restored_tree, stored_tree
from glasswood.models.tree_model import TreeModel
from glasswood.models.wording import visible

FORMAT = "glasswood-model"
VERSION = 1

Body = StoredTree | StoredRules | StoredFuzzy

_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
_UNREADABLE = (msgspec.MsgspecError, UnicodeError, RecursionError)
_SIGNS_OF_A_NEWER_RELEASE = ("Object contains unknown field", "Invalid value", "Invalid enum value")


class _Header(msgspec.Struct):
    format: Any = None
    version: Any = None


class _File(Record, frozen=True, kw_only=True):
    format: str
    version: int
    schema: Schema
    costs: list[list[float]] | None = None
    model: Body
    training: dict[str, Any]


def save(model: Model, path: str | os.PathLike[str]) -> None:
    """Write a model. The file appears whole or not at all."""
    try:
        content = b"".join(_laid_out(_stored(model), b"\n")) + b"\n"
        # A file that will not open must not replace one that does.
        _restored(content)
    except (ModelFileError, *_UNREADABLE) as error:
        raise ModelFileError(f"This model cannot be saved, because it would not load: {error}.") from error
    with atomic_writer(path) as stream:
        stream.write(content)


def load(path: str | os.PathLike[str]) -> Model:
    """Read a model. The file is only data: nothing in it is run."""
    content = _content(path)
    try:
        header = msgspec.json.decode(content, type=_Header)
        is_ours = header.format == FORMAT
    except _UNREADABLE:
        header, is_ours = _Header(), FORMAT.encode() in content
    if not is_ours:
        raise _not_a_model(path)
    if isinstance(header.version, int) and header.version > VERSION:
        raise ModelFileError(
            f"{path} has format version {header.version}, and this release reads up to {VERSION}. "
            "Upgrade Glasswood to open it."
        )
    try:
        return _restored(content)
    except (ModelFileError, *_UNREADABLE) as error:
        cause, remedy = visible(str(error)), "Restore it from a copy, or train the model again."
        if cause.startswith(_SIGNS_OF_A_NEWER_RELEASE):
            raise ModelFileError(
                f"{path} is from a newer release, or damaged: {cause}. Upgrade Glasswood, or train again."
            ) from error
        raise ModelFileError(f"{path} is damaged: {cause}. {remedy}") from error


def _not_a_model(path: str | os.PathLike[str]) -> ModelFileError:
    return ModelFileError(
        f"{path} is not a Glasswood model. Give a file that `glasswood train` or `model.save` wrote."
    )


def _content(path: str | os.PathLike[str]) -> bytes:
    try:
        with Path(path).open("rb") as stream:
            start = stream.read(4096).removeprefix(_BYTE_ORDER_MARK)
            # A large table given in the model's place is refused unread.
            if not start.lstrip().startswith(b"{"):
                raise _not_a_model(path)
            return start + stream.read()
    except OSError as error:
        raise ModelFileError(f"Cannot read {path}: {error.strerror or error}. Check the path.") from error


def _stored(model: Model) -> _File:
    terms = Terms(model.schema)
    body: Body
    if isinstance(model, TreeModel):
        body = stored_tree(terms, model.tree)
    elif isinstance(model, RuleModel):
        body = stored_rules(terms, model.ordered_rules)
    elif isinstance(model, FuzzyModel):
        body = stored_fuzzy(terms, model)
    else:
        raise ModelFileError(f"the file has no form for a {type(model).__name__}")
    return _File(
        format=FORMAT,
        version=VERSION,
        schema=model.schema,
        costs=None if model.costs is None else model.costs.tolist(),
        model=body,
        training=plain(model.training),
    )


def _restored(content: bytes) -> Model:
    file = msgspec.json.decode(content, type=_File)
    if (file.format, file.version) != (FORMAT, VERSION):
        raise ModelFileError(f"there is no format version {file.version}")
    check_schema(file.schema)
    shared: dict[str, Any] = {
        "schema": file.schema,
        "costs": restored_costs(file.schema.target, file.costs),
        "training": restored_training(file.schema, file.training),
    }
    terms = Terms(file.schema)
    if isinstance(file.model, StoredTree):
        return TreeModel(tree=restored_tree(terms, file.model), **shared)
    if isinstance(file.model, StoredFuzzy):
        return FuzzyModel(**restored_fuzzy(terms, file.model), **shared)
    return RuleModel(ordered_rules=restored_rules(terms, file.model), **shared)


def _laid_out(value: Any, line_start: bytes) -> Iterator[bytes]:
    """JSON with a line for each field, and for each node, rule or column, so that it reads and diffs well."""
    indented = line_start + b"  "
    if isinstance(value, _File | Schema | Body):
        config = value.__struct_config__
        fields = {
            name: item for name, item in msgspec.structs.asdict(value).items() if item not in (None, ())
        }
        value = {config.tag_field: config.tag, **fields} if config.tag else fields
    if isinstance(value, dict) and value:
        for position, (name, item) in enumerate(value.items()):
            yield (b"," if position else b"{") + indented + _line(name) + b": "
            yield from _laid_out(item, indented)
        yield line_start + b"}"
    elif isinstance(value, list | tuple) and value and not isinstance(value[0], int | float):
        yield b"[" + indented + (b"," + indented).join(map(_line, value)) + line_start + b"]"
    else:
        yield _line(value)


def _line(value: Any) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=0)
