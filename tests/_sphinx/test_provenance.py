import pytest

from memcap._sphinx import provenance


@pytest.mark.parametrize(
    ("url", "is_github"),
    [
        ("git@github.com:owner/name.git", True),
        ("https://github.com/owner/name", True),
        ("../a/directory", False),
        ("https://notgithub.com/owner/name", False),
    ],
)
def test_format_launch_links_is_empty_without_a_github_url(monkeypatch, url, is_github):
    monkeypatch.setenv("MEMCAP_REPOSITORY", url)
    links = provenance.format_launch_links("notebooks/table-one")
    assert "/gh/owner/name/" in links if is_github else not links
    assert not is_github or f"owner/name@{provenance.get_commit_hash() or 'HEAD'}`" in links
