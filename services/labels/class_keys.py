"""The number keys with which people choose classes. They are the same for everyone, and stay as classes are added."""

import re

from .classes import Classes

DIGITS = "123456789"
WORD_WITH_FIRST_DIGIT = re.compile(r"(?<![^\W_])[0-9][^\W_]*")


def class_keys(classes: Classes) -> dict[str, str]:
    """Where names hold numbers, typing one must find those names, so a digit is at most its own class's key."""
    names = [entry.name for entry in classes.visible()]
    numbers = [(name, number) for name in names for number in WORD_WITH_FIRST_DIGIT.findall(name)]
    if numbers:
        initials = [number[0] for _, number in numbers]
        return {name: number for name, number in numbers if initials.count(number) == 1 and name.endswith(number)}
    first_classes = zip(classes.entries, DIGITS, strict=False)
    return {entry.name: digit for entry, digit in first_classes if entry.merged_into is None and entry.name in names}
