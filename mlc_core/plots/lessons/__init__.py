"""The Learn page's plots; the modules mirror `evaluation.lessons`."""
