"""What completes a fuzzy model's printed rules: its terms, its inference and its fallback."""

from collections.abc import Iterator

from glasswood.models.conditions import OneOf
from glasswood.models.fuzzy.conditions import Is
from glasswood.models.fuzzy.model import FuzzyModel
from glasswood.models.fuzzy.terms import Term
from glasswood.models.fuzzy.wording import edge_text, term_text, variable_name
from glasswood.models.wording import listing, visible

_NAMED = 8


def closing_lines(model: FuzzyModel) -> list[str]:
    """Paragraphs, each followed by an empty line."""
    if not model.conditions:
        return []
    terms = list(_term_lines(model))
    how = [*inference_sentences(model), *_blank_sentences(model), *_unseen_sentences(model)]
    return [*(["Terms", *terms, ""] if terms else []), "How a row is decided", *(f"  {s}" for s in how), ""]


def inference_sentences(model: FuzzyModel) -> list[str]:
    joining, meeting = model.inference.split("-")
    strength = (
        f"A rule's strength is the {'least' if meeting == 'min' else 'product'} of its conditions' degrees."
    )
    if not model.schema.target.is_classification:
        return [strength, "The prediction is the mean of the rules' numbers, weighted by strength."]
    part = {
        "shares": "strength × the rule's share of that class",
        "truth": "strength × truth among its rules",
        "class": "strength among its rules",
    }[model.conclusion]
    degree = (
        f"A class's degree is the {'highest' if joining == 'max' else 'sum of'} {part} ({model.inference})."
    )
    power = f"Probabilities are the degrees to the power {model.sharpness}, divided by their sum."
    return [
        strength,
        degree,
        *[power] * (model.sharpness > 1),
        f"If no rule fires, the answer is {model.fallback_text}.",
    ]


def _term_lines(model: FuzzyModel) -> Iterator[str]:
    spans = False
    for index in model.used_columns:
        column, terms = model.schema.columns[index], model.terms.get(index, ())
        if terms:
            yield f"  {visible(column.name)}"
            width = max(len(visible(term.name)) for term in terms)
            yield from (f"    {visible(term.name):{width}}  {term_text(column, term)}" for term in terms)
    for one in model.conditions:
        spans |= isinstance(one.term, Term) and one.term not in model.terms[one.column]
    if spans:
        yield '  "At least" a term is 1 once that term has risen, and "at most" is 1 until it falls.'


def _blank_sentences(model: FuzzyModel) -> Iterator[str]:
    """The degrees that "(or blank)" cannot say. Those of columns without blanks are left to `explain`."""
    columns = model.schema.columns
    partly: dict[str, list[Is]] = {}
    for one in model.conditions:
        if 0 < one.blank < 1 and columns[one.column].has_blanks:
            partly.setdefault(variable_name(model.schema, one), []).append(one)
    for name, conditions in partly.items():
        degrees = [f"{edge_text(model.schema, one, _NAMED)} {one.blank:.2f}" for one in conditions]
        yield f"A blank in {name} counts as {listing(list(dict.fromkeys(degrees)), 'and', _NAMED)}."
    if any(one.blank and not columns[one.column].has_blanks for one in model.conditions):
        yield "A blank in a column that had none in training follows the training rows; `explain` shows how."


def _unseen_sentences(model: FuzzyModel) -> Iterator[str]:
    takers = (one for one in model.conditions if isinstance(one.term, OneOf) and one.term.negated)
    columns = (model.schema.columns[one.column] for one in takers)
    if names := list(dict.fromkeys(visible(one.name) for one in columns if one.kind == "categorical")):
        yield f"A new category in {listing(names, limit=_NAMED)} takes a fixed branch, which `explain` shows."
