"""Label new documents, and take the model away."""

from pages.ui import shell

shell.page("Predict", "Label new documents, check the least certain ones, and download the result.")

# These load the numeric kernels, which the title has no need to wait for.
from pages.ui.predict_inputs import choose_documents, choose_model  # noqa: E402
from pages.ui.predict_results import show_predictions  # noqa: E402

chosen = choose_model()
with shell.refusals():
    if chosen and (documents := choose_documents(chosen)):
        show_predictions(chosen, documents)
