"""Open the engine of a model folder or a GGUF file."""

from pathlib import Path

from xindaya.core.engine import Engine
from xindaya.core.errors import ModelError, UsageError
from xindaya.core.manifest import Manifest
from xindaya.engines.neural import settings as neural
from xindaya.engines.neural.settings import Hardware, require_pytorch
from xindaya.engines.rules import folders as rules
from xindaya.engines.statistical.model import settings as statistical
from xindaya.models import gguf, store


def kind_of(path: Path) -> str:
    """Return the kind of the model in a folder or a file, which names its engine."""
    return Manifest.read(path).kind if path.is_dir() else gguf.KIND


def open_engine(path: Path, hardware: Hardware) -> Engine:
    """Check a model folder or a GGUF file, and return its engine."""
    if not path.is_dir():
        return gguf.open_file(path, hardware)
    manifest = store.read(path.name) if store.holds(path) else Manifest.read(path)
    manifest.check(path)
    return open_checked(path, manifest, hardware)


def open_checked(folder: Path, manifest: Manifest, hardware: Hardware) -> Engine:
    """Return the engine that a manifest asks for, from a folder whose files are known to be whole."""
    if manifest.kind == gguf.KIND:
        return gguf.open_stored(folder, manifest, hardware)
    if manifest.kind == neural.PYTORCH_KIND or hardware.runtime == "pytorch":
        if neural.WEIGHTS_FILE not in manifest.files:
            raise UsageError(f"{manifest.name} is no neural model of Xindaya's own. Leave out `runtime=`.")
        require_pytorch(f"PyTorch is needed to run {manifest.name}")
        from xindaya.engines.neural.pytorch_engine import PyTorchEngine

        return PyTorchEngine(folder, manifest, hardware)
    if manifest.kind == neural.KIND:
        from xindaya.engines.neural.ctranslate2_engine import CTranslate2Engine

        return CTranslate2Engine(folder, manifest, hardware)
    if manifest.kind == statistical.KIND:
        from xindaya.engines.statistical.engine import StatisticalEngine

        return StatisticalEngine(folder, manifest, hardware.workers)
    if manifest.kind == rules.KIND:
        from xindaya.engines.rules.engine import RuleEngine

        return RuleEngine(folder, manifest)
    raise ModelError(f"{folder} holds a model of an unknown kind, {manifest.kind!r}. Upgrade Xindaya.")
