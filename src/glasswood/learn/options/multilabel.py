"""The options of multi-label learning."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class MultiLabelOptions:
    pass
