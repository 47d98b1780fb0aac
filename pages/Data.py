"""Load data, see how it was understood, and correct it."""

import streamlit as st

from pages.ui import data_corrections, data_views, shell, state
from pages.ui.data_session import read_if_stale, uploads
from pages.ui.data_sources import choose_source
from pages.ui.start import train_button
from pages.ui.text import plain

shell.page("Data", "Drop in the file that you have. There is no need to reformat it.")
choose_source()
with st.container():
    read_if_stale()
    data_corrections.show_refusal()

if (dataset := state.current_dataset()) is None:
    st.stop()
data_id, session = state.current_data_id() or "", uploads()

st.header(("Still loaded: " if session.refusal else "") + plain(dataset.name, 80), anchor=False)
data_views.overview(dataset)
with st.container(border=True):
    data_views.how_it_was_read(dataset)
    if session.gave(data_id) and not session.refusal:
        data_corrections.ask_about_blanks(dataset)
        data_corrections.corrections_panel(dataset.reading)
    elif dataset.reading.file_format and not session.refusal:
        st.caption("To correct how this file is read, upload it again.")
with st.container():
    data_views.health_in_brief(dataset, data_id)
with st.container(horizontal=True, vertical_alignment="center"):
    train_button(dataset, state.draft_settings())
    shell.link("Configure", "Configure first")
data_views.details(dataset, data_id)
