"""Transformation Invariant Subspace Clustering."""
