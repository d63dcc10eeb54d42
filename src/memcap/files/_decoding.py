"""Decode the bytes of a text file."""

import io
import re
import unicodedata

from bs4 import UnicodeDammit

from memcap.files._options import FileError

# How files begin that users bring instead of a table.
_OTHER_FORMATS = {
    "FASTA": rb">[^\n,;\t]*\n[A-Za-z*-]+\s",
    "ARFF": rb"(%.*\n|\s)*(?i:@relation)",
    "MATLAB .mat": rb"MATLAB \d",
    "MATLAB's scaled display": rb"\s*(\w+ =\s*)?1\.0e[+-]\d+ \*",
}


def decode_text(content: bytes, encoding: str) -> tuple[str, str]:
    """Return the text, with normalised line ends and accents, and the name of its encoding."""
    for name, signature in _OTHER_FORMATS.items():
        if re.match(signature, content):
            raise FileError(f"it is in {name} format; save it as a table, such as CSV")
    if not content:
        raise FileError("it is empty")
    if encoding == "auto":
        decoded = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"])
        text = decoded.unicode_markup or ""
        mark = decoded.detector.sniffed_encoding
        encoding = str(decoded.original_encoding)
        if encoding not in ([mark] if mark else ["utf-8", "windows-1252"]) or "\0" in text:
            raise FileError(
                "it is not text in UTF-8 or Windows-1252, or its encoding is damaged; set encoding "
                f"to {'utf-16-le' if chr(0) in text else 'latin-1'}, or to the codec that wrote it"
            )
        encoding = encoding.upper().removesuffix("LE").removesuffix("BE")
    else:
        try:
            text = content.decode(encoding).removeprefix("\ufeff")
        except (LookupError, UnicodeError) as error:
            raise FileError(f"encoding {encoding!r} cannot decode it: {error}") from None
    if not text.strip():
        raise FileError("it has only blank lines")
    text = io.StringIO(text, newline=None).read() if "\r" in text else text
    return unicodedata.normalize("NFC", text), encoding.replace("WINDOWS", "Windows")
