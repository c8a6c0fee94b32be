"""Arguments and groups of flags that several commands share."""

import inspect
from collections.abc import Callable
from dataclasses import is_dataclass
from functools import partial
from typing import Annotated, Any

import typer

ModelPath = Annotated[str, typer.Argument(metavar="MODEL", help="A model file.", show_default=False)]
DataPath = Annotated[
    str,
    typer.Argument(
        metavar="DATA",
        help="CSV, Excel, Parquet, JSON Lines or ARFF, plain or gzipped; "
        "a folder or pattern of them; or - for standard input.",
        show_default=False,
    ),
]
Scheduler = Annotated[
    str | None,
    typer.Option(
        metavar="ADDRESS", help="Run on the Dask cluster at this tcp:// address.", show_default=False
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the results as JSON.")]
Locked = Annotated[
    list[str] | None,
    typer.Option("--lock", metavar="COL", help="A column that no suggested change may touch. Repeatable."),
]
TestPath = Annotated[
    str | None, typer.Option("--test", metavar="FILE", help="Other rows, for an independent score.")
]
IncludeRows = Annotated[
    bool, typer.Option("--include-rows", help="Let the report show single rows, not only aggregates.")
]


def output_flag(help: str) -> Any:
    return typer.Option("--output", "-o", metavar="FILE", help=help, show_default=False)


def flags_under(panel: str) -> Callable[..., Any]:
    """`typer.Option` for one section of the help."""
    return partial(typer.Option, rich_help_panel=panel, show_default=False)


def with_flag_groups(command: Callable[..., None]) -> Callable[..., None]:
    """A command whose dataclass parameters appear to Typer as one flag a field."""
    own = inspect.signature(command).parameters.values()
    groups: dict[str, Any] = {one.name: one.annotation for one in own if is_dataclass(one.annotation)}
    members = {name: inspect.signature(group).parameters for name, group in groups.items()}
    flat = [one for one in own if one.name not in groups]
    flat += [one for fields in members.values() for one in fields.values()]

    def regrouped(**values: Any) -> None:
        filled = {name: groups[name](**{key: values.pop(key) for key in members[name]}) for name in groups}
        command(**values, **filled)

    regrouped.__name__, regrouped.__doc__ = command.__name__, command.__doc__
    regrouped.__annotations__ = {one.name: one.annotation for one in flat}
    signature = inspect.Signature([one.replace(kind=one.KEYWORD_ONLY) for one in flat])
    setattr(regrouped, "__signature__", signature)  # noqa: B010 (functions have no such attribute for mypy)
    return regrouped
