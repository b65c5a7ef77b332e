import sys

import pytest

from tipover.core.errors import ModelError
from tipover.models.extras import import_extra


def hint(monkeypatch, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ModelError) as raised:
        import_extra(module, extra)
    return str(raised.value)


def test_the_hint_names_every_library_of_the_extra_and_not_tipover(monkeypatch):
    message = hint(monkeypatch, "kneed", "study")
    assert all(f'"{name}>=' in message for name in ("accelerate", "kneed", "matplotlib"))
    assert "pip install " in message and "tipover" not in message


def test_without_the_packages_metadata_the_hint_installs_from_the_clone(monkeypatch):
    monkeypatch.setattr("importlib.metadata.requires", lambda name: None)
    assert 'pip install ".[onnx]"' in hint(monkeypatch, "onnxruntime", "onnx")
