"""TensorFlow's own builds, and the models that are exported with them."""

import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


def reference(name: str) -> Path:
    found = subprocess.check_output([ROOT / "tools/dev/reference.sh", name], text=True)
    return Path(found.strip())


def exported(script: str, argument: str, name: str) -> Path:
    """The folder that `script` writes for `argument`. It is made once, beside the references."""
    tensorflow = reference("tensorflow")
    folder = tensorflow.with_name("models") / name
    if not folder.exists():
        draft = folder.with_suffix(".draft")
        subprocess.check_call([tensorflow / "bin/python", "-B", HERE / script, argument, draft])
        draft.rename(folder)
    return folder
