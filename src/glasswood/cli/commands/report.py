"""`glasswood report`"""

import sys
from typing import Annotated, Any

import typer

from glasswood.cli.flags import IncludeRows, ModelPath, output_flag
from glasswood.cli.outputs import check_outputs, deliver
from glasswood.cli.progress import Task
from glasswood.cli.reading import Reading, load_model, print_notes
from glasswood.errors import OptionError

EXAMPLES = ("credit.json examples/credit.csv -o credit.html",)


def report(
    model_path: ModelPath,
    reading: Reading,
    data: Annotated[
        str | None,
        typer.Argument(metavar="[DATA]", help="Rows with their answers, for the plots at each split."),
    ] = None,
    output: Annotated[str | None, output_flag("The HTML file. Default: standard output.")] = None,
    include_rows: IncludeRows = False,
) -> None:
    """Write one HTML page about a model, which opens offline."""
    check_outputs([output], [model_path, data], streams=True)
    if output is None and sys.stdout.isatty():
        raise OptionError("The report is a web page, not text for a terminal. Give -o report.html.")

    from glasswood.learn.procedure.sources import labelled_table

    model = load_model(model_path)
    table: Any = None
    if data is not None and model.family == "clusters":
        table = reading.read_for(model, data)
    elif data is not None:
        notes: list[str] = []
        source, weight = reading.read_for(model, data), model.training.roles.get("weight")
        table = Task("Reading").run(labelled_table, source, model.schema, model.used_columns, weight, notes)
        print_notes(notes)
    deliver(Task("Drawing the report").run(model.report, table, include_rows=include_rows), output)
