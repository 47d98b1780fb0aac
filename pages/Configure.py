"""Choose a method and its settings."""

import streamlit as st

from pages.ui import shell
from pages.ui.settings_form import form_key, method_choice, settings_file, settings_form
from pages.ui.start import train_button

shell.page("Configure", "Auto suits most data. The rule and p can still be tuned after training.")
dataset = shell.require_dataset()
key = form_key()
method_choice(key)
action = st.container(border=True)
settings = settings_form(key, dataset)
settings_file(key)
with action:
    train_button(dataset, settings)
