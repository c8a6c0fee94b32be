"""The blocks of a file in the Bayesian Interchange Format, version 0.15."""

import re
from dataclasses import dataclass, field

from glasswood.data.origin import quoted
from glasswood.errors import ModelFileError

# Published files have states such as `<5`, `>=7.5` and `Asy/Patch`, so a word is all that is not a mark.
_TOKEN = re.compile(r'//[^\n]*|/\*.*?(?:\*/|\Z)|"[^"\n]*"|[{}()\[\];|]|[^\s{}()\[\];|,]+', re.DOTALL)
_MARKS = frozenset("{}()[];|")


@dataclass
class Declared:
    states: list[str] = field(default_factory=list)
    properties: list[list[str]] = field(default_factory=list)


@dataclass
class Distribution:
    parents: list[str]
    rows: dict[tuple[str, ...], list[float]] = field(default_factory=dict)
    default: list[float] | None = None
    table: list[float] | None = None


class Blocks:
    def __init__(self, text: str) -> None:
        self.variables: dict[str, Declared] = {}
        self.distributions: dict[str, Distribution] = {}
        self._text, self._at = text, 0
        self._tokens = (found for found in _TOKEN.finditer(text) if not found[0].startswith(("//", "/*")))
        readers = {"network": self._network, "variable": self._variable, "probability": self._probability}
        for found in self._tokens:
            self._at = found.start()
            if found[0] not in readers:
                raise self._error(f"{quoted(found[0])} should be network, variable or probability")
            readers[found[0]]()

    def _network(self) -> None:
        self._until("{")
        while self._next() != "}":
            pass

    def _variable(self) -> None:
        name, declared = " ".join(self._until("{")), Declared()
        if not name or self.variables.setdefault(name, declared) is not declared:
            raise self._error(f"the variable {quoted(name)} has no name, or is declared twice")
        while (word := self._next()) != "}":
            if word == "property":
                declared.properties.append(self._property())
            elif word == "type" and self._until("[") == ["discrete"]:
                count = self._until("]")
                self._until("{")
                declared.states = self._until("}")
                if count != [str(len(declared.states))]:
                    raise self._error(f"{quoted(name)} lists another number of states than it declares")
            elif word != ";":
                raise self._error("a variable holds `type discrete [ N ] { ... };` and properties")

    def _probability(self) -> None:
        self._until("(")
        names = self._until(")", passing="|")
        self._until("{")
        own = Distribution(names[1:])
        if not names or self.distributions.setdefault(names[0], own) is not own:
            raise self._error("these probabilities name no variable, or one that already has them")
        while (word := self._next()) != "}":
            if word == "(":
                given = tuple(self._until(")"))
                if given in own.rows:
                    raise self._error(f"the row for {quoted(', '.join(given))} is given twice")
                own.rows[given] = self._numbers()
            elif word in ("table", "default"):
                setattr(own, word, self._numbers())
            elif word == "property":
                self._property()
            else:
                raise self._error(
                    f"{quoted(word)} should be table, default or the parents' states in brackets"
                )

    def _property(self) -> list[str]:
        return [word.strip('"') for word in iter(self._next, ";")]

    def _numbers(self) -> list[float]:
        words = self._until(";")
        try:
            return list(map(float, words))
        except ValueError:
            raise self._error("a probability is not a number, or a semicolon is missing") from None

    def _until(self, mark: str, passing: str = "") -> list[str]:
        words = []
        while (word := self._next()) != mark:
            if word not in _MARKS:
                words.append(word.strip('"'))
            elif word != passing:
                raise self._error(f"{mark!r} was expected, not {word!r}")
        return words

    def _next(self) -> str:
        found = next(self._tokens, None)
        if found is None:
            raise self._error("the file ends inside a block")
        self._at = found.start()
        return found[0]

    def _error(self, cause: str) -> ModelFileError:
        line = self._text.count("\n", 0, self._at) + 1
        return ModelFileError(f"on line {line}, {cause}")
