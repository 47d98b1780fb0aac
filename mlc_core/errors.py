"""Errors that users can put right."""


class WorkbenchError(ValueError):
    """A refusal: one sentence that names the cause, shown without a traceback."""
