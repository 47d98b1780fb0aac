"""From a list of documents to one document, and from there to its words."""

from pages.ui import shell, state

shell.page("Documents")
run = shell.require_run()

# These load the numeric kernels, which an empty page has no need to wait for.
from pages.ui import document_views  # noqa: E402

document_views.draw(run, state.current_point(run))
