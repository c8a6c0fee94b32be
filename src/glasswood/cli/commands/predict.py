"""`glasswood predict`"""

import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from glasswood.cli import terminal
from glasswood.cli.flags import DataPath, Locked, ModelPath, output_flag
from glasswood.cli.labels import Threshold, TopK, choosing_labels, label_flag
from glasswood.cli.outputs import STANDARD_STREAM, check_outputs
from glasswood.cli.progress import Task
from glasswood.cli.reading import Reading, load_model, print_notes
from glasswood.errors import OptionError

if TYPE_CHECKING:
    import polars as pl

    from glasswood.data.read import Source

EXAMPLES = ("credit.json applicants.xlsx -o decisions.csv", "credit.json applicants.csv --reasons --lock age")

_MOST_SPARSE_CELLS_WRITTEN = 50_000_000


def predict(
    model_path: ModelPath,
    data: DataPath,
    reading: Reading,
    output: Annotated[
        str | None, output_flag("A .csv, .tsv, .parquet or .jsonl file. Default: CSV on standard output.")
    ] = None,
    reasons: Annotated[bool, typer.Option("--reasons", help="Add columns that explain each row.")] = False,
    lock: Locked = None,
    threshold: Threshold = None,
    top_k: TopK = None,
    groups: Annotated[
        bool, label_flag("--groups", help="Add the parents that are not labels themselves.")
    ] = False,
) -> None:
    """Add `prediction`, and `p_<class>` for each class or label, to every row."""
    check_outputs([output], [model_path, data], streams=True)
    if lock and not reasons:
        raise OptionError("--lock limits the changes that reasons suggest, so it needs --reasons.")

    from glasswood.data.origin import counted
    from glasswood.data.write import check_output, write_table

    is_flat = check_output(output) in (".csv", ".tsv")
    model = choosing_labels(load_model(model_path), threshold, top_k, groups)
    source = reading.read_for(model, data)
    frame = Task("Predicting").run(
        _with_answers, model, source, (lock or []) if reasons else None, groups, is_flat
    )
    with terminal.writing_to(sys.stdout):
        write_table(frame, output)
    if output not in (None, STANDARD_STREAM):
        terminal.remark(f"Wrote {counted(frame.height, 'row')} to {output}.")


def _with_answers(
    model: Any, source: "Source", locked: list[str] | None, groups: bool, is_flat: bool
) -> "pl.DataFrame":
    """The input's cells as they were, then the answers. `locked` is None for no reasons."""
    notes: list[str] = []
    table = source.encode(model.schema, columns=model.used_columns, notes=notes)
    print_notes(notes)
    added = model.answer_columns(table, **({"groups": True} if groups else {}))
    if model.schema.target.form == "lists" and not is_flat:
        from glasswood.data.labels.forms import separator_of

        lists = added[0].str.split(separator_of(model.schema.target))
        added[0] = lists.list.set_difference([""])
    if locked is not None:
        from glasswood.explain import reason_columns

        added += reason_columns(model, table, locked).get_columns()
    own = _own_columns(source)
    added = _apart_from(own.columns, added)
    return own.hstack(added) if own.width else type(own)(added)


def _own_columns(source: "Source") -> "pl.DataFrame":
    if source.sheet.sparse is None or source.n_rows * len(source.columns) <= _MOST_SPARSE_CELLS_WRITTEN:
        return source.frame
    terminal.remark("The sparse columns are too many to write out in full, and are left out of the output.")
    return source.sheet.frame


def _apart_from(taken: list[str], added: list["pl.Series"]) -> list["pl.Series"]:
    """A new column whose name the input has gets a number, so nothing is overwritten."""
    used, renamed, result = {*taken, *(series.name for series in added)}, [], []
    for series in added:
        name, number = series.name, 1
        while series.name in taken and name in used:
            number += 1
            name = f"{series.name}_{number}"
        if number > 1:
            used.add(name)
            renamed.append(f"{series.name} is {name}")
        result.append(series.alias(name))
    if renamed:
        terminal.remark(f"Warning: The input keeps its own columns, so the new {', '.join(renamed)}.")
    return result
