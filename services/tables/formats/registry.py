"""The formats of an upload. The first that recognises a file reads it."""

from .bibtex import BIBTEX
from .delimited_text import DELIMITED_TEXT
from .doccano_zip import DOCCANO_ZIP
from .fasttext import FASTTEXT
from .format import Format
from .json_records import JSON
from .other_references import OTHER_REFERENCES
from .parquet_file import PARQUET
from .pubmed import PUBMED
from .ris import RIS, RIS_WITH_SINGLE_SPACES
from .web_of_science import WEB_OF_SCIENCE
from .xls import XLS
from .xlsx import XLSX
from .zip_file import ZIP

FORMATS: tuple[Format, ...] = (
    # These are known by their bytes. They come first, because the others decode the file to look at it.
    DOCCANO_ZIP,
    ZIP,
    XLSX,
    PARQUET,
    XLS,
    # These are known by their text. The last takes any.
    FASTTEXT,
    PUBMED,
    WEB_OF_SCIENCE,
    RIS,
    RIS_WITH_SINGLE_SPACES,
    BIBTEX,
    OTHER_REFERENCES,
    JSON,
    DELIMITED_TEXT,
)
