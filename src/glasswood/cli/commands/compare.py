"""`glasswood compare`"""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from glasswood.cli import terminal
from glasswood.cli.flags import AsJson, DataPath, flags_under
from glasswood.cli.outputs import check_outputs, deliver
from glasswood.cli.progress import Task
from glasswood.cli.reading import Reading, comma_list

if TYPE_CHECKING:
    from glasswood.evaluate.comparison import Comparison

EXAMPLES = (
    "examples/credit.csv --target class",
    "examples/credit.csv --target class --models tree,forest,linear --curves --report compare.html",
)

_PLOT_WIDTH = 25

_scoring = flags_under("Scoring")


def compare(
    data: DataPath,
    reading: Reading,
    target: Annotated[
        list[str] | None, typer.Option(metavar="COL", help="The column to predict. Repeat it for labels.")
    ] = None,
    models: Annotated[
        str | None,
        typer.Option(metavar="A,B,...", help="Names as for train --model. Default: all that suit."),
    ] = None,
    budget: Annotated[
        float, typer.Option(metavar="SECONDS", help="The time for all the fits together.")
    ] = 60,
    curves: Annotated[bool, typer.Option("--curves", help="Add learning curves.")] = False,
    report: Annotated[str | None, typer.Option(metavar="FILE", help="Write an HTML page with plots.")] = None,
    weight: Annotated[str | None, typer.Option(metavar="COL", help="A column of row weights.")] = None,
    as_json: AsJson = False,
    jobs: Annotated[int | None, typer.Option(metavar="N", help="Threads. Default: all cores.")] = None,
    folds: Annotated[int, _scoring(metavar="K", help="Cross-validation folds. Default: 5.")] = 5,
    group: Annotated[
        str | None, _scoring(metavar="COL", help="Keep rows with one value here on one side of each fold.")
    ] = None,
    time: Annotated[
        str | None, _scoring(metavar="COL", help="Score only on rows later than those trained on.")
    ] = None,
    seed: Annotated[int, _scoring(metavar="N", help="Seeds the folds and the learners. Default: 0.")] = 0,
) -> None:
    """Run every learner that suits a table on the same folds, and say what a readable model costs."""
    check_outputs([report], [data])

    from glasswood.cli.printing.data import print_data
    from glasswood.learn.comparison import run_comparison
    from glasswood.learn.comparison.tables import plan_comparison
    from glasswood.learn.options import Options

    columns = reading.columns(target, weight=weight, group=group, time=time)
    source = reading.read(data)
    planned, tables = Task("Checking").run(plan_comparison, source, columns, folds, seed)
    if not as_json:
        print_data(source.name, planned)
    names, comparing = None if models is None else comma_list(models), Task("Comparing")
    options = Options(n_jobs=jobs, random_state=seed)
    comparison = comparing.run(
        run_comparison, planned, tables, names, options, budget, curves, comparing.report
    )
    if as_json:
        entries = [asdict(one) | {"size": one.size and one.size._asdict()} for one in comparison.entries]
        terminal.emit_json(asdict(comparison) | {"entries": entries, "verdict": comparison.verdict})
    else:
        _print(comparison)
    if report is not None:
        deliver(comparison.report(), report)


def _print(comparison: "Comparison") -> None:
    terminal.heading(f"Models, by {comparison.method}")
    if rows := comparison.rows():
        bars = ["", *map(_bar, comparison.interval_places()), ""]
        terminal.grid([[*row, bar] for row, bar in zip(rows, bars, strict=True)], (0, 3, 5))
    for entry in comparison.entries:
        if entry.trouble:
            terminal.paragraph(entry.trouble, f"{entry.learner}:")
    for note in comparison.notes:
        terminal.paragraph(note, "-")
    if rows := comparison.curve_rows():
        terminal.heading("Learning curves")
        terminal.grid(rows)
    terminal.say()
    terminal.paragraph(comparison.verdict)


def _bar(places: tuple[float, ...]) -> str:
    low, value, high = (round(place * (_PLOT_WIDTH - 1)) for place in places)
    return " " * low + "─" * (value - low) + "█" + "─" * (high - value)
