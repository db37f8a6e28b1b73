"""TensorFlow's own builds and OpenVINO, and the models that TensorFlow exports."""

import functools
import os
import subprocess
import sys
from pathlib import Path

from runtimes import last_words

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


@functools.cache
def reference(name: str) -> Path:
    try:
        found = subprocess.check_output([ROOT / "tools/dev/reference.sh", name], text=True)
    except subprocess.CalledProcessError:
        sys.exit(f"keen-bench: {name} could not be installed")
    return Path(found.strip())


def libtensorflow() -> Path:
    return reference("libtensorflow") / "lib/libtensorflow.so"


def libopenvino() -> Path:
    """The package has it only under names with a version."""
    return min((reference("openvino") / "lib").glob("libopenvino_c.so*"))


def script_command(script: str, *arguments: object) -> list[str]:
    """Runs a script of this folder in the Python that has TensorFlow and NumPy."""
    python = reference("tensorflow") / "bin/python"
    return [str(word) for word in (python, "-B", HERE / script, *arguments)]


def exported(script: str, argument: str, name: str) -> Path:
    """The folder that `script` writes for `argument`. It is made once, beside the references."""
    folder = reference("tensorflow").with_name("models") / name
    if not folder.exists():
        draft = folder.with_suffix(".draft")
        # conda-forge's build crashes in the fingerprinting.
        environment = os.environ | {"TF_FLAG_SAVED_MODEL_FINGERPRINTING": "false"}
        print(f"keen-bench: exporting {folder}", file=sys.stderr)
        command = script_command(script, argument, draft)
        done = subprocess.run(command, env=environment, capture_output=True)
        if done.returncode:
            sys.exit(f"keen-bench: {script} failed: {last_words(done)}")
        draft.rename(folder)
    return folder
