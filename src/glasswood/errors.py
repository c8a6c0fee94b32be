"""What Glasswood raises and warns with. The command line prints these without a traceback."""


class GlasswoodError(ValueError):
    """Input that cannot be used. The message names the cause and the remedy."""


class DataError(GlasswoodError):
    """A table cannot be read, or does not fit the model."""


class NoRowsError(DataError):
    """Every row has a blank target or no weight. One piece of a larger table may well be so."""


class OptionError(GlasswoodError):
    """An option has a value that cannot be honoured."""


class ModelFileError(GlasswoodError):
    """A model file is damaged, or comes from a newer release."""


class ExportError(GlasswoodError):
    """The target language cannot express the model exactly."""


class DataWarning(UserWarning):
    """The data was used, but in a way that its owner should know of."""


def missing_extra(feature: str, needs: str, extra: str) -> str:
    return f"""{feature} needs {needs}. Run pip install ".[{extra}]" in Glasswood's folder."""
