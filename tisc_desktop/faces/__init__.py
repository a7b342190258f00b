"""Detectors, recognisers, the model folder and face quality."""
