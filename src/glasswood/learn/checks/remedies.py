"""Options as a finding names them."""

import shlex

from glasswood.models.wording import visible


def flag(name: str, value: str) -> str:
    """An option that can be pasted into a shell."""
    return f"--{name} {visible(shlex.quote(value))}"
