"""Short lessons, each at its own URL."""

from pages.ui import shell

shell.page("Learn")

# This loads the numeric kernels, which the title has no need to wait for.
from pages.ui.lessons import show_lessons  # noqa: E402

show_lessons()
