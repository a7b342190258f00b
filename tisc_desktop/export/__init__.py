"""Crop presets, the folder writer and its manifest."""
