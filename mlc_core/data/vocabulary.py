"""What a column's name says about its role, in the commoner languages."""

import re
import unicodedata
from functools import lru_cache


def _words(text: str) -> frozenset[str]:
    return frozenset(_plain(text).split())


def _plain(text: str) -> str:
    """Lower case, without Latin accents."""
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text.casefold()))
    return unicodedata.normalize("NFC", bare)


# From the surest to the least sure.
_LABEL_WORDS = (
    _words(
        "label tag target etiqueta etiquette etikett etiketten etiket etiketler etichetta "
        "etichette etykieta etykiety rótulo schlagwort schlagworte schlagwörter метка "
        "метки тег теги "
        "标签 標籤 ラベル タグ 라벨 레이블 태그"
    ),
    _words(
        "category categorie categoria categorieën kategorie kategorien kategori kategorier "
        "kategoria class classe classification clase klasse klassen topic theme thema themen tema "
        "temi intent genre género emotion aspect annotation cats accept rubrik rubrique "
        "категория категории класс тема темы "
        "类别 分类 類別 主题 カテゴリ カテゴリー 分類 분류 카테고리"
    ),
    _words("keyword code coding term subject reason issue type motif stichworte onderwerpen y"),
)
_TEXT_WORDS = _words(
    "text title body description comment message abstract content review summary subject sentence "
    "utterance question document headline tweet post feedback narrative response answer plot "
    "synopsis overview query complaint verbatim transcript article texte texto testo tekst titre "
    "titel título titolo beschreibung descripción descrição descrizione omschrijving commentaire "
    "kommentar comentario commento nachricht mensaje mensagem messaggio bericht inhalt contenu "
    "betreff objet asunto treść opis metin текст описание сообщение отзыв заголовок "
    "文本 内容 标题 评论 正文 本文 テキスト タイトル 텍스트 내용 제목"
)
_ID_WORDS = _words("id uuid guid uid pmid doi isbn sku identifier identifiant 编号 番号 번호")
_SERIAL_WORDS = _words(
    "index idx key no nr num number nummer numéro número ref reference row ticket case record "
    "serial url link file filename path номер"
)
_DERIVED_WORDS = _words(
    "count num n number predicted prediction pred score confidence probability date time by source"
)
PARTS = _words("train training test testing dev val valid validation holdout")
_ORDINALS = _words(
    "first second third fourth fifth st nd rd th primary secondary tertiary main other additional "
    "extra one two three four five a b c d"
)


@lru_cache(maxsize=1 << 14)
def name_words(name: str) -> tuple[str, ...]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return tuple(re.findall(r"[^\W\d_]+", _plain(spaced)))


def _among(word: str, words: frozenset[str]) -> bool:
    return word in words or (word.endswith("s") and (word[:-1] in words or word[:-2] in words))


def label_rank(name: str) -> int:
    """3 for a name such as `labels`, 2 for `topics`, 1 for `codes`, 0 for any other."""
    words = name_words(name)
    for rank, known in zip((3, 2, 1), _LABEL_WORDS, strict=True):
        if any(_among(word, known) for word in words) and len(words) <= 4:
            return rank
    return 0


def is_derived_name(name: str) -> bool:
    """True of `label_count` or `predicted_labels`, which are about the labels."""
    return label_rank(name) > 1 and not _DERIVED_WORDS.isdisjoint(name_words(name))


def is_text_name(name: str) -> bool:
    return any(_among(word, _TEXT_WORDS) for word in name_words(name)[-1:])


def is_id_name(name: str) -> bool:
    words = name_words(name)
    saved_index = re.fullmatch(r"#|index|level_0|__index_level_\d+__|unnamed: \d.*", name.lower())
    return bool(saved_index) or not _ID_WORDS.isdisjoint(words[:1] + words[-1:])


def is_serial_name(name: str) -> bool:
    """A name that means an id only where the values hardly repeat."""
    return any(word in _SERIAL_WORDS or word.endswith("id") for word in name_words(name)[-1:])


def is_column_name(cell: str) -> bool:
    """Whether a cell reads like a usual column name."""
    if len(cell) > 30 or not 0 < len(name_words(cell)) <= 2 or cell.rstrip().endswith(":"):
        return False
    return label_rank(cell) > 1 or is_text_name(cell) or is_id_name(cell)


def name_stem(name: str) -> tuple[str, ...]:
    """Equal for `tag1` and `Tag 2`, or `First topic` and `Second topic`."""
    return tuple(word.removesuffix("s") for word in name_words(name) if word not in _ORDINALS)


def names_a_part(name: str) -> bool:
    parts = PARTS.intersection(name_words(name))
    return bool(parts) or 2 in (named_for(name, "train"), named_for(name, "test"))


def named_for(name: str, role: str) -> int:
    """Whether a file, sheet or list is named for train, test or label.

    2 where that is a word of the name, and 1 where it is only part of one, as in `latest`.
    """
    words = name_words(name)
    if any(re.fullmatch(rf"{role}(ing|s|set|data)?", word) for word in words):
        return 2
    return int(role in name.lower() and not (role == "test" and named_for(name, "train")))
