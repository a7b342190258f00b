"""Dialogs about who someone is."""
