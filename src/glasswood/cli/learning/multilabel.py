"""The flags of multi-label learning."""

from dataclasses import dataclass

from glasswood.cli.learning.base import Flags


@dataclass(frozen=True, kw_only=True)
class MultiLabelFlags(Flags):
    pass
