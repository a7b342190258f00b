"""The public test data and models, which live beside the project rather than in it."""

import os
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


def shared(relative):
    """The path of a shared file or folder. Without it the test is skipped, except in CI, where it fails."""
    path = SHARED / relative
    if not path.exists():
        reason = f"needs the test data at ../shared/{relative}"
        if os.environ.get("TISC_REQUIRE_SHARED"):
            pytest.fail(reason)
        pytest.skip(reason)
    return path
