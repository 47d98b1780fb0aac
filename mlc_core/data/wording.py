"""Small pieces of the sentences in notes and refusals."""

from collections.abc import Iterable


def quoted(value: str) -> str:
    value = " ".join(value.split())
    return f"“{value if len(value) <= 60 else value[:57] + '…'}”"


def listed(values: Iterable[str], most: int = 6) -> str:
    values = list(values)
    shown = [quoted(value) for value in values[:most]]
    if len(values) > most:
        shown.append(f"{len(values) - most:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def printable(text: str) -> str:
    """A file's text must not send commands to the terminal."""
    return "".join(char if char.isprintable() else " " for char in text)
