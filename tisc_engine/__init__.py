"""Transformation Invariant Subspace Clustering."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tisc_engine.estimator import TISC

__all__ = ["TISC"]


def __getattr__(name: str) -> Any:
    """Import the estimator on first use, so that the other modules load without scikit-learn."""
    if name != "TISC":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from tisc_engine.estimator import TISC

    return TISC
