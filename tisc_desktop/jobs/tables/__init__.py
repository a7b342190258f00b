"""Faces as tables, and decisions from tables. docs/tables.md describes them."""
