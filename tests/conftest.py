import shutil

import pytest
from hypothesis import settings

# Seeded, and without a deadline because a first call compiles.
settings.register_profile("glasswood", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("glasswood")


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("Chromium is not on PATH: install Debian's chromium package")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)
