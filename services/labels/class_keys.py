"""The number keys with which people choose classes. They are the same for everyone, and stay as classes are added."""

import re
from collections import Counter

from .classes import Classes

DIGITS = "123456789"
WORD_WITH_FIRST_DIGIT = re.compile(r"(?<![^\W_])[0-9][^\W_]*")


def _keys_from_names(numbers: list[tuple[str, str]]) -> dict[str, str]:
    """People type a number to find the class whose name holds it, so a digit must not choose some other class.

    A class that ends in one digit, such as level_4, gets it as its key, unless another number starts with that digit.
    """
    first_digits = Counter(number[0] for _, number in numbers)
    return {name: number for name, number in numbers if first_digits[number] == 1 and name.endswith(number)}


def class_keys(classes: Classes) -> dict[str, str]:
    names = [entry.name for entry in classes.visible()]
    numbers = [(name, number) for name in names for number in WORD_WITH_FIRST_DIGIT.findall(name)]
    if numbers:
        return _keys_from_names(numbers)
    first_classes = zip(classes.entries, DIGITS, strict=False)
    return {entry.name: digit for entry, digit in first_classes if entry.merged_into is None and entry.name in names}
