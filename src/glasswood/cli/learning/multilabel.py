"""The flags of multi-label learning."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from glasswood.cli.flags import flags_under
from glasswood.cli.learning.base import Flags
from glasswood.cli.reading import comma_list

if TYPE_CHECKING:
    from glasswood.data.schema import Schema

_flag = flags_under("Several labels to a row")


@dataclass(frozen=True, kw_only=True)
class MultiLabelFlags(Flags):
    multilabel: Annotated[
        str | None,
        _flag(metavar="METHOD", help="Wrap --model in binary-relevance, label-powerset, chain or rakel."),
    ] = None
    hierarchy: Annotated[
        str | None,
        _flag(
            metavar="FILE", help="A parent-child file, or none. Default: from a::b or a/b names, or the XML."
        ),
    ] = None
    threshold: Annotated[
        str | None,
        _flag(
            metavar="X", help="The score that earns a label, or per-label. Default: fitted on held-out rows."
        ),
    ] = None
    top_k: Annotated[int | None, _flag(metavar="K", help="Give each row its K best labels instead.")] = None
    min_set: Annotated[
        float | None, _flag(metavar="N", help="label-powerset, rakel: prune sets with fewer rows than this.")
    ] = None
    max_links: Annotated[
        str | None, _flag(metavar="N", help="chain: the most earlier labels that each one sees, or all.")
    ] = None
    order: Annotated[str | None, _flag(metavar="A,B,...", help="chain: the labels that come first.")] = None
    subset_size: Annotated[int | None, _flag(metavar="K", help="rakel: labels in a subset. Default: 3.")] = (
        None
    )
    n_subsets: Annotated[
        int | None, _flag("--subsets", metavar="N", help="rakel: subsets. Default: twice the labels.")
    ] = None

    def converted(self, schema: "Schema") -> dict[str, Any]:
        return super().converted(schema) | {
            "threshold": _number_or_word(self.threshold, float),
            "max_links": _number_or_word(self.max_links, int),
            "order": None if self.order is None else comma_list(self.order),
        }


def _number_or_word(text: str | None, kind: type) -> Any:
    """The learner judges the word."""
    try:
        return None if text is None else kind(text)
    except ValueError:
        return text
