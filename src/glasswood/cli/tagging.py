"""The flags that the commands under `glasswood tag` share."""

import os
import re
from dataclasses import asdict, dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from glasswood.cli.flags import flags_under
from glasswood.cli.progress import Task
from glasswood.cli.reading import load_model, print_notes
from glasswood.errors import OptionError

if TYPE_CHECKING:
    from glasswood.data.corpora import Corpus
    from glasswood.models.tagging.model import TagModel

CorpusPath = Annotated[
    str,
    typer.Argument(
        metavar="CORPUS",
        help="JSON Lines or any table, a folder, fastText's or Annif's lines, or Stack Exchange's Posts.xml.",
        show_default=False,
    ),
]
ReportPath = Annotated[str | None, typer.Option("--report", metavar="FILE", help="Write an HTML report.")]
Jobs = Annotated[
    int | None, typer.Option("--jobs", metavar="N", help="Threads. Default: all cores.", show_default=False)
]

_reading, _choosing = flags_under("Reading documents"), flags_under("Choosing tags")
_LIKE_A_PATH = re.compile(
    r"-|\S*[/\\]\S*|(\S*[/\\].*|\S+( \S+){0,2})"
    r"\.(csv|tsv|jsonl?|ndjson|parquet|xlsx?|arff|txt|md|html?|xml|gz)",
    re.IGNORECASE,
)
"""Four words or more are a sentence, even one that ends in package.json."""


@dataclass(frozen=True)
class CorpusReading:
    text: Annotated[
        list[str] | None, _reading(metavar="COL", help="A column of text, the title first. Repeatable.")
    ] = None
    tags: Annotated[str | None, _reading(metavar="COL", help="The column of tags.")] = None
    label_separator: Annotated[str | None, _reading(metavar="CHAR", help="What stands between tags.")] = None
    vocabulary: Annotated[
        str | None, _reading(metavar="FILE", help="Annif's list of subjects: URIs and their labels.")
    ] = None
    encoding: Annotated[str | None, _reading(metavar="NAME", help="Such as utf-8 or cp1252.")] = None
    separator: Annotated[str | None, _reading(metavar="CHAR", help="Between a table's cells.")] = None
    sheet: Annotated[str | None, _reading(metavar="NAME", help="A worksheet's name, or number from 1.")] = (
        None
    )
    header_line: Annotated[
        int | None, _reading(metavar="N", help="The line with the column names; 0 if there is none.")
    ] = None

    @property
    def given(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value not in (None, [])}

    def read(self, path: str, model: "TagModel | None" = None, **others: Any) -> "Corpus":
        """With a model, the columns and the vocabulary are its own unless flags name others."""
        from glasswood.data.corpora import read_corpus
        from glasswood.evaluate.tagging.corpus import corpus_for

        work: Any = read_corpus if model is None else partial(corpus_for, model)
        corpus: Corpus = Task("Reading").run(work, path, **self.given | others)
        print_notes(corpus.notes)
        return corpus


@dataclass(frozen=True)
class Choosing:
    threshold: Annotated[
        float | None, _choosing(metavar="P", help="Choose tags that score this much. Default: fitted for F1.")
    ] = None
    top_k: Annotated[int | None, _choosing(metavar="K", help="Choose each text's best K tags.")] = None
    precision: Annotated[
        float | None,
        _choosing(metavar="P", help="Choose as many tags as this precision allows, such as 0.9."),
    ] = None
    fallback: Annotated[
        str | None,
        _choosing(metavar="WHICH", help="Parents that may stand in for unsure children: tags, any or none."),
    ] = None

    def applied(self, model: "TagModel") -> "TagModel":
        return model.choosing(**asdict(self))


def load_tagger(path: str) -> "TagModel":
    from glasswood.models.tagging.model import TagModel

    model = load_model(path)
    if not isinstance(model, TagModel):
        raise OptionError(f"{path} is no tagger ({model.title}). Make one with glasswood tag train.")
    return model


def is_a_text(argument: str) -> bool:
    """A mistyped file name must be an error, not a text to tag."""
    return not (os.path.exists(argument) or _LIKE_A_PATH.fullmatch(argument))
