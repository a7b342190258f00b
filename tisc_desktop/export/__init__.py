"""Crop presets, the choice of faces, the manifest and the folder writer."""

# A folder that holds this file is one of our exports, and scans pass over it.
MARKER = ".tisc-export.json"
