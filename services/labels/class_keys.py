"""The number keys with which people choose classes. They are the same for everyone, and stay as classes are added."""

from .classes import Classes

DIGITS = "123456789"


def class_keys(classes: Classes) -> dict[str, str]:
    """Where names start with digits, typing one must find those names, so a digit is at most its own class's key."""
    names = [entry.name for entry in classes.visible()]
    if any(name[0].isdigit() for name in names):
        initials = [name[0] for name in names]
        return {name: name for name in names if name in set(f"0{DIGITS}") and initials.count(name) == 1}
    first_classes = zip(classes.entries, DIGITS, strict=False)
    return {entry.name: digit for entry, digit in first_classes if entry.merged_into is None and entry.name in names}
