"""Learning from one more batch of rows, with the result that one fit on all of them gives."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from glasswood.data.encode import encode, training_table
from glasswood.data.schema import Label
from glasswood.data.table import Table
from glasswood.data.texts import prose_names, text_list
from glasswood.learn.bayes.naive import model_of
from glasswood.learn.bayes.naive.counting import tally_of
from glasswood.learn.bayes.naive.widening import moved, settled_kinds, wider_schema, with_classes
from glasswood.learn.options import Options
from glasswood.models.naive_bayes.model import NaiveBayesModel
from glasswood.models.results import Training

TEXT = "text"
"""The name of the one column that a list of texts makes."""


def table_with_texts(X: Any, y: Any, *, kinds: Mapping[str, Any] | None, **settings: Any) -> Table:
    """As `training_table`, but a list of texts is a table, and free text is read as such."""
    if (texts := text_list(X)) is not None:
        name = getattr(X, "name", None) or TEXT
        X, kinds = {name: texts}, {name: "text", **(kinds or {})}
    table = training_table(X, y, kinds=kinds, **settings)
    if not (prose := prose_names(table, keep=kinds or ())):
        return table
    # The notes on merged spellings would quote the texts.
    settings["notes"].clear()
    return training_table(X, y, kinds={**dict.fromkeys(prose, "text"), **(kinds or {})}, **settings)


def with_batch(
    model: NaiveBayesModel, X: Any, y: Any, options: Options, *, sample_weight: Any, ignore: Sequence[str]
) -> NaiveBayesModel:
    """The batch is read twice: alone, for what is new in it, and then as the earlier batches were."""
    if len(model.schema.columns) == len(model.tally.words) == 1 and (texts := text_list(X)) is not None:
        X = {model.schema.columns[0].name: texts}
    alone = table_with_texts(
        X,
        y,
        task="classification",
        sample_weight=sample_weight,
        kinds=settled_kinds(model.schema),
        ignore=ignore,
        notes=[],
    )
    schema = wider_schema(model.schema, model.tally, alone.schema)
    table = encode(X, schema, y=y, sample_weight=sample_weight)
    tally = moved(model.tally, model.schema, schema) + tally_of(table, model.tally.counted)
    # A recorded score would describe the model as it was.
    earlier = model.training
    training = Training(earlier.learner, earlier.n_rows + table.n_rows, earlier.options, notes=earlier.notes)
    return model_of(schema, tally, options, training)


def expecting(model: NaiveBayesModel, classes: Sequence[Label], options: Options) -> NaiveBayesModel:
    """The model with a place for these classes too, and with these options."""
    schema = replace(model.schema, target=with_classes(model.schema.target, classes))
    return model_of(schema, moved(model.tally, model.schema, schema), options, model.training)
