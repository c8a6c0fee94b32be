"""A tree as an SVG picture, which needs no drawing program, font file or network."""

from typing import TypeGuard

from markupsafe import Markup

from glasswood.data.table import Table
from glasswood.errors import ExportError
from glasswood.export.picture.cards import cards_of
from glasswood.export.picture.faces import Drawable
from glasswood.export.picture.layout import GAP, MARGIN, arrange
from glasswood.export.picture.legend import colour_key, legend_face, reading_notes
from glasswood.export.picture.markup import asset, render
from glasswood.export.picture.palette import palette_of
from glasswood.export.picture.shapes import LABEL_LINE, Face
from glasswood.models.fuzzy.model import FuzzyModel
from glasswood.models.model import Model
from glasswood.models.tree_model import TreeModel
from glasswood.models.wording import visible

_LEGEND_WIDTHS = (440, 1100)


class Picture:
    """A tree, laid out. With a table, each split shows how that table's rows spread over its column."""

    def __init__(self, model: Drawable, table: Table | None = None) -> None:
        palette = palette_of(model)
        self.cards = cards_of(model, table, palette)
        self.width, self.height = arrange(self.cards)
        self.title = f"Decision tree for {visible(model.schema.target.name)}"
        self.key = colour_key(model, palette)
        self.notes = reading_notes(model, self.cards)

    def alone(self) -> Markup:
        """With its own styles, background and legend."""
        least, most = _LEGEND_WIDTHS
        width = max(self.width, least)
        legend = legend_face(self.title, self.key, self.notes, min(width, most))
        return self._markup(legend, width, legend.height + 6)

    def foldable(self) -> Markup:
        """For a page that supplies `style_sheet()`, the legend and the script that folds."""
        return self._markup(None, self.width, 0)

    def _markup(self, legend: Face | None, width: float, top: float) -> Markup:
        return render(
            __name__,
            "tree.svg",
            cards=self.cards,
            title=self.title,
            legend=legend,
            style=style_sheet(),
            width=width,
            height=top + self.height,
            left=(width - self.width) / 2,
            top=top,
            gap=GAP,
            margin=MARGIN,
            label_line=LABEL_LINE,
        )


def is_drawable(model: Model) -> TypeGuard[Drawable]:
    """Simplified fuzzy rules keep the tree that they came from, but it no longer predicts."""
    return isinstance(model, TreeModel) or (isinstance(model, FuzzyModel) and model.simplified is None)


def style_sheet() -> Markup:
    return asset(__name__, "picture.css")


def svg(model: Model) -> str:
    """The model's tree as an SVG document."""
    if not is_drawable(model):
        raise ExportError(
            "Only a tree has a picture. For this model, use `glasswood report` or `glasswood show`."
        )
    return f"{Picture(model).alone()}\n"
