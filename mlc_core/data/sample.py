"""Synthetic messages to an online shop's help desk, from a seeded generator."""

import random
import re
from dataclasses import replace
from functools import cache

from mlc_core.data.dataset import (
    Dataset,
    Documents,
    as_texts,
    label_cells,
    label_lists,
    label_matrix,
)
from mlc_core.data.reading import Reading
from mlc_core.data.sample_phrases import CLOSINGS, OPENINGS, SLOTS, SMALL_TALK, TOPICS

SAMPLE_NAME = "Shop help desk (synthetic)"

_CHOICE = re.compile(r"\[([^][]*)\]")
_SLOT = re.compile(r"\{(\w+)\}")

# How often a message has no topic, a topic is only hinted at, and the tagger slips.
_NO_TOPIC, _HINTED, _TAG_FORGOTTEN, _TAG_ADDED, _TYPO = 0.06, 0.35, 0.08, 0.1, 0.04


@cache
def sample_dataset(rows: int = 3000, seed: int = 0) -> Dataset:
    """Messages whose labels overlap, go together, are sometimes rare and sometimes wrong."""
    chance = random.Random(seed)
    messages = [_message(chance) for _ in range(rows)]
    names = sorted(TOPICS)
    texts = as_texts(text for text, _ in messages)
    labels = label_matrix([tags for _, tags in messages], names)
    return replace(
        Dataset.from_labels(SAMPLE_NAME, Documents(texts), labels, names),
        columns={
            "message": texts,
            "labels": as_texts(label_cells(label_lists(labels, names), names)),
        },
        reading=Reading(
            columns=("message", "labels"),
            text_columns=("message",),
            label_columns=("labels",),
            label_layout="names",
        ),
        notes=("These messages and their labels are synthetic: a program wrote them.",),
    )


def _message(chance: random.Random) -> tuple[str, list[str]]:
    topics = [] if chance.random() < _NO_TOPIC else _topics(chance)
    sentences = [
        chance.choice(TOPICS[name].hints if chance.random() < _HINTED else TOPICS[name].phrases)
        for name in topics
    ]
    if not topics or chance.random() < 0.45:
        sentences.append(chance.choice(SMALL_TALK))
    chance.shuffle(sentences)
    body = " ".join(_spell_out(sentence, chance) for sentence in sentences)
    text = f"{chance.choice(OPENINGS)} {body} {chance.choice(CLOSINGS)}"
    tags = [name for name in topics if chance.random() > _TAG_FORGOTTEN]
    if chance.random() < _TAG_ADDED:
        tags.append(_common_topic(chance))
    return " ".join(_typed(word, chance) for word in text.split()), tags


def _common_topic(chance: random.Random) -> str:
    return chance.choices(list(TOPICS), [topic.weight for topic in TOPICS.values()])[0]


def _topics(chance: random.Random) -> list[str]:
    first = _common_topic(chance)
    topics = [first, *(name for name, p in TOPICS[first].brings.items() if chance.random() < p)]
    if chance.random() < 0.15:
        topics.append(_common_topic(chance))
    return list(dict.fromkeys(topics))


def _spell_out(template: str, chance: random.Random) -> str:
    sentence = _CHOICE.sub(lambda found: chance.choice(found[1].split("|")), template)
    sentence = _SLOT.sub(lambda found: chance.choice(SLOTS[found[1]]), sentence)
    return sentence[0].upper() + sentence[1:] + ("" if sentence.endswith("?") else ".")


def _typed(word: str, chance: random.Random) -> str:
    if len(word) < 5 or not word.isalpha() or chance.random() > _TYPO:
        return word
    at = chance.randrange(1, len(word) - 2)
    return word[:at] + word[at + 1] + word[at] + word[at + 2 :]
