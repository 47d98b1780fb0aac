"""The form that edits the draft settings."""

from typing import Any

import streamlit as st

from mlc_core.data.dataset import Dataset
from mlc_core.errors import WorkbenchError
from mlc_core.features.embeddings import MODELS, available
from mlc_core.models import editing
from mlc_core.models.auto import resolve
from mlc_core.models.decision import RULES
from mlc_core.models.member_settings import BASELINE, MEMBER_KINDS, member_names
from mlc_core.models.settings import Settings, preset
from mlc_core.runs.reproduce import SETTINGS_FILE, settings_from_bytes
from pages.ui import shell, state
from pages.ui.fields import field_input, field_row
from pages.ui.text import plain

METHODS = {
    "auto": ("Auto", "Picks simple models (members) and combines them."),
    "blend": ("Blend", "D'yakonov's ten members, as published."),
    "dictionary": ("Dictionary", "Kiros et al.'s PCA and dictionary, as published."),
}
_COMMON_DICTIONARY_FIELDS = "k", "d", "q", "penalty", "epsilon"
_OTHER_ENCODER = "Another model, or a folder"


def form_key() -> str:
    """It changes when the draft is set from outside the form, so that every widget starts anew."""
    if st.session_state.get("form-draft") != state.draft_settings():
        _replace_draft(state.draft_settings())
    return f"form{st.session_state['form-version']}"


def method_choice(key: str) -> None:
    draft = state.draft_settings()
    st.radio(
        "Method",
        METHODS,
        index=list(METHODS).index(draft.method),
        format_func=lambda method: METHODS[method][0],
        captions=[caption for _, caption in METHODS.values()],
        horizontal=True,
        help="A method is a preset: choosing one fills in everything below, which you can change.",
        key=f"{key}.method",
        on_change=lambda: _choose_method(st.session_state[f"{key}.method"]),
    )


def settings_form(key: str, dataset: Dataset) -> Settings | WorkbenchError:
    """Draw the form. Valid settings become the draft; otherwise the refusal is returned."""
    draft = state.draft_settings()
    # One container, so that the panels below keep their places and stay open as this part changes.
    with st.container():
        members = _members(draft, key) if draft.members else []
        st.subheader("From scores to labels", anchor=False)
        decision = _decision(draft, key)
        encoder = _encoder(draft, key) if dataset.documents.texts is not None else None

    with st.expander("Add and combine members"):
        if not draft.members:
            st.caption("Auto chooses the members. Add one, and you can change all of them.")
        _add_member(key, dataset)
        combining = field_row(draft, ["combiner", "stacker_alpha"], key)
        by_hand = combining["combiner"] == "weights"
        weights = _weights(draft, members, key) if by_hand else {}
    with st.expander("Split and seed"):
        split = field_row(draft.split, list(type(draft.split).model_fields), f"{key}.split")
        seed = field_row(draft, ["seed"], key)
    with st.expander("Extra features"):
        features = field_row(draft.features, ["power", "svd", "sorted_values"], f"{key}.features")

    changes = combining | seed | {"members": members, "weights": weights, "split": split}
    changes |= {"decision": decision, "features": features | {"embeddings": encoder}}
    try:
        settings = draft.changed(changes)
    except WorkbenchError as refusal:
        return refusal
    state.set_draft_settings(settings)
    st.session_state["form-draft"] = settings
    return settings


def settings_file(key: str) -> None:
    with st.expander("Settings file"):
        draft = state.draft_settings()
        with st.container(horizontal=True):
            st.download_button(
                "Download settings", draft.to_toml(), SETTINGS_FILE, on_click="ignore"
            )
            st.button("Reset to the preset", on_click=_replace_draft, args=[preset(draft.method)])
        st.file_uploader(
            "Upload settings",
            type="toml",
            max_upload_size=1,
            help="A TOML file from this page or from a run. What it leaves out keeps its preset.",
            key=f"{key}.file",
            on_change=lambda: _load(st.session_state[f"{key}.file"]),
        )
        if refusal := st.session_state.pop("form-file-refusal", None):
            st.error(plain(refusal))


def _load(upload: Any) -> None:
    if upload is None:
        return
    try:
        settings = settings_from_bytes(upload.getvalue())
        state.workspace().refuse_unlisted_encoder(settings)
    except WorkbenchError as refusal:
        st.session_state["form-file-refusal"] = str(refusal)
    else:
        _replace_draft(settings)
        st.toast(f"Settings loaded from {plain(upload.name)}.")


def _replace_draft(settings: Settings) -> None:
    state.set_draft_settings(settings)
    st.session_state["form-draft"] = settings
    st.session_state["form-version"] = st.session_state.get("form-version", 0) + 1


def _choose_method(method: str) -> None:
    """The test rows stay the same, so that the methods can be compared."""
    draft = state.draft_settings()
    split = draft.split.model_dump(include={"test", "keep_order", "training_share"})
    _replace_draft(preset(method).changed({"split": split, "seed": draft.seed}))


def _remove_member(index: int) -> None:
    with shell.refusals():
        _replace_draft(editing.without_member(state.draft_settings(), index))


def _members(draft: Settings, key: str) -> list[dict[str, Any]]:
    st.subheader("Members", anchor=False)
    edited = []
    for index, member in enumerate(draft.members):
        own_key = f"{key}.member{index}"
        names = [name for name in type(member).model_fields if name != "kind"]
        with st.container(border=True, gap="xsmall"):
            with st.container(horizontal=True, vertical_alignment="center"):
                title, about = editing.about_member(member.kind)
                st.markdown(f"**{title}**: {about}", width="stretch")
                if len(draft.members) > 1 or draft.method == "auto":
                    st.button(
                        "Remove",
                        type="tertiary",
                        key=f"{own_key}.remove",
                        on_click=_remove_member,
                        args=[index],
                    )
            if member.kind == "dictionary":
                values = field_row(member, _COMMON_DICTIONARY_FIELDS, own_key, across=5)
                with st.expander("Variants"):
                    values |= field_row(member, [n for n in names if n not in values], own_key)
            else:
                values = field_row(member, sorted(names, key=lambda name: name == "view"), own_key)
        edited.append(values | {"kind": member.kind})
    return edited


def _add_member(key: str, dataset: Dataset) -> None:
    def add() -> None:
        draft = state.draft_settings()
        # Auto's own choice of members is written out first, so that it is added to.
        filled = draft.model_copy(update={"members": resolve(dataset, draft).members})
        with shell.refusals():
            _replace_draft(editing.with_member(filled, st.session_state[f"{key}.add"]))

    st.selectbox(
        "Add a member",
        [
            kind
            for kind in MEMBER_KINDS
            if kind != "dictionary" or not state.draft_settings().dictionary
        ],
        index=None,
        format_func=lambda kind: editing.about_member(kind)[0],
        help="Members are the models whose scores are combined.",
        key=f"{key}.add",
        on_change=add,
        width=320,
    )


def _weights(draft: Settings, members: list[dict[str, Any]], key: str) -> dict[str, float]:
    try:
        names = list(member_names(draft.changed({"members": members}).members))
    except WorkbenchError:
        return draft.weights
    names = [name for name in names if name != BASELINE]
    if len(names) < 2:
        return {}
    columns = st.columns(4, vertical_alignment="bottom")
    weights = {
        name: columns[index % 4].number_input(
            plain(name),
            value=draft.weights.get(name, 0.0 if draft.weights else 1.0),
            step=0.1,
            format="%g",
            help="This member's share of the mix, relative to the other weights.",
            key=f"{key}.weight.{name}",
        )
        for index, name in enumerate(names)
    }
    return {} if set(weights.values()) == {1.0} else weights


def _decision(draft: Settings, key: str) -> dict[str, Any]:
    """Only the controls that have an effect are shown."""
    key = f"{key}.decision"
    values: dict[str, Any] = {"p": None}
    columns = iter(st.columns([3, 2, 3, 2]))

    def ask(name: str) -> Any:
        with next(columns):
            values[name] = field_input(draft.decision, name, key)
        return values[name]

    if ask("rule") is not None:
        ask("p")
    if values["p"] is None and ask("goal") == "recall_floor":
        ask("recall_floor")
    if values["rule"] is not None:
        st.caption(RULES[values["rule"]].help)
    return values


def _encoder(draft: Settings, key: str) -> str | None:
    current = draft.features.embeddings

    def switch_members() -> None:
        encoder = next(iter(MODELS.values())) if st.session_state[f"{key}.embeddings"] else None
        _replace_draft(editing.with_encoder(draft, encoder))

    wanted = st.toggle(
        "Sentence embeddings",
        value=current is not None,
        disabled=current is None and not available(),
        help="A small language model that knows similar meanings, downloaded on first use. "
        + ("Often better, and slower." if available() else "It needs the `embeddings` extra."),
        key=f"{key}.embeddings",
        on_change=switch_members if draft.members else None,
    )
    if not wanted:
        return None
    names = {name: label for label, name in MODELS.items()}
    options = [*names, _OTHER_ENCODER] if state.workspace().quota is None else list(names)
    listed, typed, _ = st.columns(3)
    chosen = listed.selectbox(
        "Language model",
        options,
        index=options.index(current) if current in names else len(options) - 1 if current else 0,
        format_func=lambda option: names.get(option, option),
        help="It is downloaded from Hugging Face when training starts, and then kept.",
        key=f"{key}.encoder",
    )
    if chosen != _OTHER_ENCODER:
        return chosen
    field = type(draft.features).model_fields["embeddings"]
    name = typed.text_input("Name or folder", current, help=field.description, key=f"{key}.folder")
    return (name or "").strip() or None
