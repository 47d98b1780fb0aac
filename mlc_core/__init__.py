"""A workbench for multi-label classification."""
