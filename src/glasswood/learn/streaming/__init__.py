"""Training on a table that is never in memory at once. docs/large-data.md describes the method."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from glasswood.errors import OptionError

STREAMED = ("tree", "cart", "id3", "forest", "naive-bayes", "ml-tree", "ml-forest")

_BYTES_A_CELL = 48
"""What reading, encoding and growing take in memory, with the folds."""
_SIZE = re.compile(r"(\d+(?:\.\d*)?(?:e\d+)?) ?(?:([kmgt])(i?))?b?", re.IGNORECASE)
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


@dataclass(frozen=True)
class Room:
    """Where a table may be worked on."""

    memory_limit: str | int | None = None
    scheduler: str | None = None

    @property
    def memory(self) -> int:
        """In bytes. Without a limit, all that the machine or its container has."""
        if self.memory_limit is None:
            return _machine_memory()
        if not (size := _SIZE.fullmatch(str(self.memory_limit).strip())) or not 0 < float(size[1]) < 1e20:
            raise OptionError(f"--memory-limit takes a size such as 1GB or 500MB, not {self.memory_limit!r}.")
        return int(float(size[1]) * (1024 if size[3] else 1000) ** " kmgt".index((size[2] or " ").lower()))

    def holds(self, cells: float) -> bool:
        return self.memory >= cells * _BYTES_A_CELL and self.scheduler is None


def _machine_memory() -> int:
    if not hasattr(os, "sysconf"):
        return 2**62
    contained = _CONTAINER_LIMIT.read_text().strip() if _CONTAINER_LIMIT.exists() else ""
    return min(
        os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"),
        int(contained) if contained.isdigit() else 2**62,
    )
