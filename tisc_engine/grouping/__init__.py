"""Grouping without a given number of people: what it learns from a library, and its parameters."""
