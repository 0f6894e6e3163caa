import pytest

import graphalike as ga


@pytest.fixture
def write(tmp_path):
    """Save text or bytes under a name, exactly as given, and return the path."""

    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def refusal():
    """The one-line message with which `read` refuses its arguments."""

    def message(*arguments, **options):
        with pytest.raises(ga.GraphalikeError) as caught:
            ga.read(*arguments, **options)
        assert str(caught.value).isprintable()
        return str(caught.value)

    return message
