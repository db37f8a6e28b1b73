#!/usr/bin/env python3
"""Rewrites numpy_answers.txt from the expressions in numpy_cases.inc. Needs NumPy and PyTorch."""

import importlib
import math
import pathlib
import re
from typing import Any

np = importlib.import_module("numpy")
torch = importlib.import_module("torch")
F = torch.nn.functional

SHAPES = {"x": (2, 3, 4), "m": (3, 4), "v": (4,), "images": (2, 5, 4, 2), "filter": (3, 2, 2, 2)}


def on_images(function: Any, images: Any, *args: Any, **options: Any) -> Any:
    """Calls a function of PyTorch, whose channels come first."""
    result = function(torch.tensor(images).movedim(-1, 1), *args, **options)
    return result.movedim(1, -1).numpy()


def conv(images: Any, filter: Any, function: Any = F.conv2d, **options: Any) -> Any:
    return on_images(function, images, torch.tensor(filter).movedim((-1, -2), (0, 1)), **options)


def put(array: Any, index: Any, value: Any) -> Any:
    result = array.copy()
    result[index] = value
    return result


def main() -> None:
    names: dict[str, Any] = {"np": np, "s_": np.s_, "F": F, "T": torch.tensor, "put": put,
                             "conv": conv, "on_images": on_images}
    for number, (name, shape) in enumerate(SHAPES.items()):
        names[name] = 2 * np.sin(1.7 * np.arange(math.prod(shape)) + number + 1).reshape(shape)
    folder = pathlib.Path(__file__).parent
    lines = []
    for expression in re.findall(r'CASE\(\s*"(.*?)",', (folder / "numpy_cases.inc").read_text()):
        answer = np.asarray(eval(expression, names))
        dtype = "bool" if answer.dtype == bool else f"{answer.dtype.kind}{8 * answer.itemsize}"
        shape_text = ",".join(map(str, answer.shape))
        values = " ".join(f"{value:.6g}" for value in answer.ravel())
        lines.append(f"{expression}\n  {dtype}[{shape_text}] {values}".rstrip() + "\n")
    (folder / "numpy_answers.txt").write_text("".join(lines))


if __name__ == "__main__":
    main()
