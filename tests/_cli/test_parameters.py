import pytest


@pytest.mark.parametrize(
    ("key", "text", "message"),
    [
        ("sise", "3", "there is no parameter 'sise'; the names are size, text"),
        ("size", "big", "size must be an integer, such as 2, not 'big'"),
        ("size", "10", "from -1 to 9, not 10"),
    ],
)
def test_run_rejects_an_invalid_parameter_before_any_work(cli, key, text, message):
    assert cli.expect_failure("run", "tiny", "-p", key, text).endswith(message)
    assert not (cli.directory / "_runs").exists()
