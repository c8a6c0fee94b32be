"""Python and JavaScript: a line for each condition and each rule, inside the templates that read the row."""

from dataclasses import dataclass
from typing import Any, ClassVar

from glasswood.export.form import Choice
from glasswood.export.fuzzy.form import Degree, Graded, lowered
from glasswood.export.scripts import JavaScript, Python, Script
from glasswood.models.fuzzy.model import FuzzyModel
from glasswood.models.fuzzy.terms import Slope
from glasswood.models.fuzzy.wording import condition_text

_CATEGORIES_NAMED = 4
_LONGEST_CHAIN = 20
"""Python's parser nests on each `else`, so more cases than this are looked through in a loop."""


@dataclass
class _FuzzyScript(Script):
    model: FuzzyModel

    def parts(self) -> dict[str, Any]:
        model, form = self.model, lowered(self.model)
        slopes = [side for one in form.degrees if isinstance(one, Graded) for side, _ in one.sides]
        notes = (condition_text(model.schema, one, _CATEGORIES_NAMED) for one in form.conditions)
        return {
            "model": model,
            "degrees": list(zip(map(self._degree, form.degrees), notes, strict=True)),
            "rules": [
                (rule.number, rule.number - 1 if rule.node is None else rule.node, conditions, gives)
                for rule, conditions, gives in zip(
                    model.fuzzy_rules, form.rules, model.consequents.tolist(), strict=True
                )
            ],
            "curves": {slope.curve for slope in slopes if slope.foot != slope.top},
            "given": [model.schema.columns[index].name for index in form.given],
            "joins_by_sum": model.inference.startswith("sum"),
            "meets_by_min": model.inference.endswith("min"),
        }

    def _degree(self, degree: Degree) -> str:
        if isinstance(degree, Choice):
            cases = [(self._guard(guard), self.literal(result)) for guard, result in degree.cases]
            return self._first_of(cases, self.literal(degree.otherwise))
        key = self._value(degree.column)
        sides = [self._side(key, slope, rises) for slope, rises in degree.sides] or [key]
        known = sides[0] if len(sides) == 1 else self._say("least", ", ".join(sides))
        return self._first_of([(self._say("is NaN", key), self.literal(degree.blank))], known)

    def _side(self, key: str, slope: Slope, rises: bool) -> str:
        foot, top = self.literal(float(slope.foot)), self.literal(float(slope.top))
        if slope.foot == slope.top:
            return self._say("as number", f"{key} {'>=' if rises else '<='} {top}")
        return self._say("call", slope.curve, f"{key}, {foot}, {top}")

    def _first_of(self, cases: list[tuple[str, str]], otherwise: str) -> str:
        if len(cases) > _LONGEST_CHAIN:
            pairs = [*cases, (self.literal(True), otherwise)]
            return self._say("first", ", ".join(f"[{guard}, {result}]" for guard, result in pairs))
        return "".join(self._say("case", guard, result) for guard, result in cases) + otherwise


class FuzzyPython(_FuzzyScript, Python):
    syntax: ClassVar[dict[str, str]] = Python.syntax | {
        "template": "fuzzy.py.jinja",
        "case": "{1} if {0} else ",
        "first": "next(degree for holds, degree in [{}] if holds)",
        "least": "min({})",
        "as number": "float({})",
        "call": "_{}({})",
    }


class FuzzyJavaScript(_FuzzyScript, JavaScript):
    syntax: ClassVar[dict[str, str]] = JavaScript.syntax | {
        "template": "fuzzy.js.jinja",
        "case": "{} ? {} : ",
        "first": "[{}].find(([holds]) => holds)[1]",
        "least": "Math.min({})",
        "as number": "Number({})",
        "call": "{}({})",
    }
