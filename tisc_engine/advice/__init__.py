"""Advice for someone who reviews clusters: who an item is, what else belongs to a cluster, what to merge."""
