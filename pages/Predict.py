"""Label new documents, and take the model away."""

import streamlit as st

from pages.ui import shell

shell.page("Predict", "Label new documents, check the least certain ones, and download the result.")

# These load the numeric kernels, which the title has no need to wait for.
from pages.ui.predict_inputs import choose_documents, choose_model  # noqa: E402
from pages.ui.predict_results import show_predictions  # noqa: E402

left, right = st.columns(2, border=True)
chosen = documents = None
with left, shell.refusals():
    chosen = choose_model()
with right, shell.refusals():
    documents = choose_documents(chosen)
if chosen and documents:
    with shell.refusals():
        show_predictions(chosen, documents)
