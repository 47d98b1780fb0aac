"""What a run tells of the choices that it made, a sentence each."""

from mlc_core.models.run import Run


def describe(run: Run) -> tuple[str, ...]:
    return ()
