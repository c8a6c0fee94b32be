"""`glasswood show`"""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from glasswood.cli import terminal
from glasswood.cli.flags import AsJson, ModelPath, TestPath, output_flag
from glasswood.cli.outputs import check_outputs, save_model
from glasswood.cli.progress import Task
from glasswood.cli.reading import Reading, load_model, print_notes
from glasswood.errors import OptionError

if TYPE_CHECKING:
    from glasswood.models.model import Model

EXAMPLES = ("credit.json --rules", "credit.json --rules --simplify examples/credit.csv -o rules.json")


def show(
    model_path: ModelPath,
    reading: Reading,
    rules: Annotated[bool, typer.Option("--rules", help="Print if-then rules that equal the tree.")] = False,
    simplify: Annotated[
        str | None, typer.Option(metavar="DATA", help="Shorten the rules, judging by the training data.")
    ] = None,
    test: TestPath = None,
    output: Annotated[str | None, output_flag("Save the simplified rules, which are a model.")] = None,
    as_json: AsJson = False,
) -> None:
    """Print a model's tree or rules, and its recorded score."""
    if simplify is None and (output or test):
        raise OptionError("-o and --test belong to --simplify DATA. To keep the text, redirect it with >.")
    check_outputs([output], [model_path, simplify, test])

    from glasswood.cli.printing.models import model_as_data, size_text
    from glasswood.cli.printing.scores import print_evaluation, print_scores
    from glasswood.models.outline import rules_text, tree_text

    model = load_model(model_path)
    if simplify is not None:
        model = _simplified(model, reading, simplify, test)
    if as_json:
        terminal.emit_json(model_as_data(model) | {"rules": _rules_as_data(model)})
    else:
        terminal.heading(size_text(model), first=True)
        terminal.block(Task("Laying out").run(rules_text if rules else tree_text, model))
        for edit in model.training.edits:
            terminal.paragraph(edit, "Edit:")
        if model.training.evaluation:
            (print_scores if simplify is None else print_evaluation)(model, model.training.evaluation)
    if simplify is not None:
        save_model(model, output)


def _simplified(model: "Model", reading: Reading, data: str, test: str | None) -> "Model":
    from glasswood.learn.options import Watcher
    from glasswood.learn.procedure.revising import as_tree, rules_from
    from glasswood.models.fuzzy.model import FuzzyModel

    tree = model if isinstance(model, FuzzyModel) else as_tree(model, "simplified")
    task = Task("Simplifying and scoring")
    source, held_out = reading.read_for(model, data), None if test is None else reading.read_for(model, test)
    notes: list[str] = []
    rules = task.run(rules_from, tree, source, held_out, notes, Watcher(task.report))
    print_notes(notes)
    return rules


def _rules_as_data(model: "Model") -> list[dict[str, Any]]:
    from glasswood.models.fuzzy.rules import FuzzyRule

    return [
        {
            "number": rule.number,
            "node": rule.node,
            "conditions": rule.condition_texts,
            "prediction": rule.prediction,
            "support": rule.support,
            "confidence": rule.confidence,
            **({"truth": rule.truth} if isinstance(rule, FuzzyRule) and len(model.classes) else {}),
        }
        for rule in model.rules()
    ]
