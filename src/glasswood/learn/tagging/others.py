"""The multi-label learners that can score in place of the linear model."""

from glasswood.errors import OptionError

MODELS = ("linear",)


def checked_model(name: str) -> None:
    if not isinstance(name, str) or name not in MODELS:
        raise OptionError(f"A tagger has no model {name!r}. Give one of {', '.join(MODELS)}.")
