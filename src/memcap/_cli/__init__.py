"""The command line, notebook execution and standalone pages. No chapter imports it."""

import sys

# nbformat and jupyter-book import jsonschema. If it finds this optional package, it spends nearly
# two seconds compiling grammars that neither of them uses. None makes its import fail.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
