"""Neural similarity models and their training. No other package imports PyTorch."""

from importlib.util import find_spec

from graphalike.errors import GraphalikeError

if find_spec("torch") is None or find_spec("safetensors") is None:
    raise GraphalikeError(
        "Models need PyTorch and safetensors. Install them with: pip install 'graphalike[learn]'"
    )
