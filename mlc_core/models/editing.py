"""Settings as a person edits them."""

import re
from contextlib import suppress

from mlc_core.models.member_settings import MEMBER_KINDS
from mlc_core.models.settings import Settings


def typed_numbers(text: str) -> list[float | str]:
    """The items of a list such as "0.1, 1/4 2". One that is no number stays a word.

    So does one whose comma may be a decimal or a thousands mark, as in "1,5; 2,5" or "1,500".
    """
    words = [word for piece in re.split(r"[\s;]+", text) if (word := piece.strip(","))]
    if len(words) == 1 and not re.fullmatch(r"\d{1,3},\d{3}|.*,0\d.*", words[0]):
        words = [word for word in words[0].split(",") if word]
    return list(map(_number, words))


def _number(word: str) -> float | str:
    top, slash, bottom = word.partition("/")
    with suppress(ValueError, ZeroDivisionError):
        return float(top) / float(bottom if slash else 1)
    return word


def about_member(kind: str) -> tuple[str, str]:
    """A kind of member's title, and what it does."""
    title, _, rest = (MEMBER_KINDS[kind].__doc__ or "").rpartition(": ")
    return title or kind.capitalize(), rest


def with_member(settings: Settings, kind: str) -> Settings:
    """A second member of one kind is of use only on other features, so it reads n-grams."""
    members = [member.model_dump() for member in settings.members]
    taken = any(member["kind"] == kind and member.get("view") == "words" for member in members)
    members.append({"kind": kind, "view": "ngrams"} if taken else {"kind": kind})
    return settings.changed({"members": members, "weights": {}})


def without_member(settings: Settings, index: int) -> Settings:
    members = [member.model_dump() for at, member in enumerate(settings.members) if at != index]
    return settings.changed({"members": members, "weights": {}})


def with_encoder(settings: Settings, encoder: str | None) -> Settings:
    """The members gain one that reads the embeddings, or lose those that do."""
    members = [m.model_dump() for m in settings.members if getattr(m, "view", "") != "embeddings"]
    if encoder:
        members.append({"kind": "ridge", "alpha": [1], "view": "embeddings"})
    changes = {"members": members, "weights": {}, "features": {"embeddings": encoder}}
    return settings.changed(changes)
