"""The formats of an upload. The first that recognises a file reads it."""

from .delimited_text import DELIMITED_TEXT
from .fasttext import FASTTEXT
from .format import Format
from .json_records import JSON
from .parquet_file import PARQUET
from .ris import RIS
from .xls import XLS
from .xlsx import XLSX

FORMATS: tuple[Format, ...] = (
    # These are known by their bytes. They come first, because the others decode the file to look at it.
    XLSX,
    PARQUET,
    XLS,
    # These are known by their text. The last takes any.
    FASTTEXT,
    RIS,
    JSON,
    DELIMITED_TEXT,
)
