import pytest

from memcap._sphinx.substitutions import collect_book_claims, read_stored_notebooks


def test_collect_book_claims_rejects_duplicate_ids(repository_root):
    notebook = read_stored_notebooks(repository_root)["table-one"]
    claim = collect_book_claims({"first": notebook})[0][1]
    with pytest.raises(ValueError, match=f"duplicate claim ids: {claim.id}"):
        collect_book_claims({"first": notebook, "second": notebook})
