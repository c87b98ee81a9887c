"""From the paths of a data set's files to their splits and classes, as in `imdb/train/pos/1.txt`."""

import re
from collections.abc import Collection
from typing import NamedTuple

from ...items import OTHER_SPLIT_NAMES

Folder = tuple[str, ...]  # the names that lead to it
SPLITS = {"train": "train", "validation": "validation", "testing": "validation"} | OTHER_SPLIT_NAMES
UNLABELED_FOLDERS = ("unsup", "unlabeled", "unlabelled")


class Filing(NamedTuple):
    split: str | None
    label: str | None


def filings(folders: Collection[Folder]) -> dict[Folder, Filing]:
    """Tell what each of the folders that hold files says of them.

    A folder is missing from the result if it stands above the class folders. Its files describe the data set.
    """
    parents = {folder[:length] for folder in folders for length in range(len(folder))}
    top = _top_folder(folders, parents)
    children = {folder[: len(top) + 1] for folder in folders if len(folder) > len(top)}
    splits = {child: split for child in children if (split := _split_named(child[-1]))}
    if splits.keys() != children and parents.isdisjoint(splits):
        splits = {}  # These are classes, such as "training" beside "sales".

    found = {}
    for folder in folders:
        split = splits.get(folder[: len(top) + 1])
        class_depth = len(top) + bool(split)
        if len(folder) > class_depth:
            name = folder[class_depth]
            found[folder] = Filing(split, None if name.casefold() in UNLABELED_FOLDERS else name)
        elif folder not in parents:
            found[folder] = Filing(split, None)
    return found


def _top_folder(folders: Collection[Folder], parents: set[Folder]) -> Folder:
    """Go down for as long as there is only one folder to go into, and that is no split."""
    top: Folder = ()
    while top in parents:
        names = {folder[len(top)] for folder in folders if len(folder) > len(top)}
        if len(names) > 1 or _split_named(name := names.pop()):
            break
        top = (*top, name)
    return top


def _split_named(name: str) -> str | None:
    """The split is the name's last word, as in `20news-bydate-test`."""
    return SPLITS.get(re.split(r"[-_ ]", name.casefold())[-1])
