"""Short lessons, each at its own URL."""

import streamlit as st

from pages.ui import shell

shell.page("Learn")

# This loads the numeric kernels, which the title has no need to wait for.
from pages.ui.lessons import show_lessons  # noqa: E402

# A fragment, so that a move redraws nothing else.
st.fragment(show_lessons)()
