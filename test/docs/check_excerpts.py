"""Checks that each excerpt of a page is in the dump that the line before it names."""
import re
import sys
from pathlib import Path

from excerpt import is_excerpt

page, folder = map(Path, sys.argv[1:])
excerpts = re.findall(r"^`([\w-]+\.mlir)`:\n\n```mlir\n(.*?)```", page.read_text(), re.M | re.S)
assert excerpts
for name, text in excerpts:
    [dump] = folder.glob(f"*.{name}")
    if not is_excerpt(text, dump.read_text()):
        sys.exit(f"{dump} does not have:\n{text}")
