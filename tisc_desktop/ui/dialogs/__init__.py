"""Dialogs. None of them blocks: each reports through a callback or a signal."""
