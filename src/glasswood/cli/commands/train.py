"""`glasswood train`"""

import os
from contextlib import ExitStack
from typing import Annotated

import typer

from glasswood.cli import terminal
from glasswood.cli.flags import AsJson, DataPath, IncludeRows, Scheduler, flags_under, output_flag
from glasswood.cli.learning import Learning
from glasswood.cli.outputs import check_outputs, command_line, deliver, save_model
from glasswood.cli.progress import Task
from glasswood.cli.reading import Reading

EXAMPLES = (
    "examples/penguins.csv --target species -o penguins.json --report penguins.html",
    "examples/credit.csv --target class --cost bad=5 --max-leaves 8",
)

_scoring = flags_under("Scoring")


def train(
    context: typer.Context,
    data: DataPath,
    learning: Learning,
    reading: Reading,
    target: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COL",
            help="The column to predict. For several labels, repeat it or give a pattern: 'tag_*'.",
        ),
    ] = None,
    learner: Annotated[
        str | None,
        typer.Option(
            "--model",
            metavar="NAME",
            help="tree, id3, c45, cart, fuzzy, fuzzy-id3, min-ambiguity, ml-tree, ml-forest, forest, "
            "adaboost, stack, naive-bayes, bayes-net, linear, svm, mlp, version-space or current-best. "
            "Default: tree, or ml-tree for several labels.",
        ),
    ] = None,
    output: Annotated[str | None, output_flag("Save the model as JSON.")] = None,
    report: Annotated[str | None, typer.Option(metavar="FILE", help="Write an HTML report.")] = None,
    include_rows: IncludeRows = False,
    weight: Annotated[str | None, typer.Option(metavar="COL", help="A column of row weights.")] = None,
    simplify: Annotated[bool, typer.Option("--simplify", help="Turn the tree into shorter rules.")] = False,
    steps: Annotated[bool, typer.Option("--steps", help="Print each node's arithmetic.")] = False,
    as_json: AsJson = False,
    memory_limit: Annotated[
        str | None,
        typer.Option(metavar="SIZE", help="Stream a table that needs more than this, such as 1GB."),
    ] = None,
    scheduler: Scheduler = None,
    folds: Annotated[
        int, _scoring(metavar="K", help="Cross-validation folds; 0 for no score. Default: 5.")
    ] = 5,
    test: Annotated[
        str | None, _scoring(metavar="FILE|FRACTION", help="Score on this file, or hold out this share.")
    ] = None,
    group: Annotated[
        str | None, _scoring(metavar="COL", help="Keep rows with one value here on one side of each fold.")
    ] = None,
    time: Annotated[
        str | None, _scoring(metavar="COL", help="Score only on rows later than those trained on.")
    ] = None,
) -> None:
    """Learn a model from a table, check the data, and score the result honestly."""
    share = None if test is None else _share(test)
    check_outputs(
        [output, report],
        [data, learning.terms, learning.hierarchy, reading.label_list, test if share is None else None],
    )

    from glasswood.cli.printing.data import print_data, print_findings
    from glasswood.cli.printing.labels import print_label_facts
    from glasswood.cli.printing.models import model_as_data, print_model, print_results
    from glasswood.cli.printing.steps import print_steps, steps_as_data
    from glasswood.evaluate.fingerprint import fingerprint
    from glasswood.learn.options import Watcher
    from glasswood.learn.procedure.jobs import Order, job_for
    from glasswood.learn.streaming import Room

    columns = reading.columns(
        target,
        weight=weight,
        group=group,
        time=time,
        hierarchy=learning.hierarchy,
        value_hierarchy=learning.value_hierarchy,
    )
    room, other = Room(memory_limit, scheduler), test if share is None else share
    order = Order(
        columns,
        learner,
        learning.multilabel,
        folds,
        other,
        learning.seed,
        learning.jobs,
        room,
        reading.options,
    )
    with ExitStack() as stack:
        job = Task("Reading and checking").run(job_for, data, order, stack)
        planned = job.plan
        options = learning.options(planned.table.schema)
        planned.learner.check(planned.table, options)
        if not as_json:
            print_data(job.name, planned, job.n_rows)
        training = Task("Training and scoring" if planned.trial.splits else "Training")
        watcher = Watcher(training.report, [] if steps else None)
        model = training.run(job.run, options, watcher, simplify=simplify)
    model = model.recording(command=command_line(context.obj))

    if as_json:
        recorded = {} if watcher.steps is None else {"steps": steps_as_data(model, watcher.steps)}
        terminal.emit_json(model_as_data(model) | recorded)
    else:
        if watcher.steps is not None:
            print_steps(model, watcher.steps)
        print_model(model, output)
        for note in model.training.notes[len(planned.notes) :]:
            if note != planned.trial.obstacle:
                terminal.paragraph(note)
        if planned.trial.obstacle:
            terminal.heading("Score")
            terminal.paragraph(planned.trial.obstacle)
        print_results(model)
        print_label_facts(model)
        print_findings(
            f"Checks on the {'classes' if planned.table.labels is None else 'labels'}",
            model.training.findings[len(planned.findings) :],
        )
    save_model(model, output)
    if report is not None:
        rows, shown = model.encode(planned.whole), model
        if rows.n_rows < job.n_rows:
            # The sample stands for the training table, and must not be scored as if it were new.
            shown = model.recording(fingerprint=fingerprint(model, rows))
        deliver(Task("Drawing the report").run(shown.report, rows, include_rows=include_rows), report)


def _share(test: str) -> float | None:
    """None for a file."""
    try:
        share = float(test[:-1]) / 100 if test.endswith("%") else float(test)
    except ValueError:
        return None
    return None if os.path.isfile(test) else share
