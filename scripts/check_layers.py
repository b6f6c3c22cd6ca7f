#!/usr/bin/env python3
"""Check that each folder of src includes only itself and the folders before it."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

SOURCES = Path(__file__).resolve().parents[1] / "src"
LAYERS = "base os value vm effect wire adapter runlet staal host gateway cli".split()
# A language meets the adapters only in the tool interface of effect, and never the other language.
KEPT_APART = {("runlet", "adapter"), ("staal", "adapter"), ("staal", "runlet")}
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def layer_of(file: Path) -> str:
    return file.relative_to(SOURCES).parts[0]


def included_layer(file: Path, header: str) -> str | None:
    """The layer in which the compiler finds the header, or None for a system header."""
    for folder in (file.parent, SOURCES):
        found = (folder / header).resolve()
        if found.is_file() and found.is_relative_to(SOURCES):
            return layer_of(found)
    return None


def mistakes(file: Path) -> Iterator[str]:
    layer = layer_of(file)
    if layer not in LAYERS:
        yield f"{file}: {layer} has no place in LAYERS"
        return
    allowed = [
        other for other in LAYERS[: LAYERS.index(layer) + 1] if (layer, other) not in KEPT_APART
    ]
    for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
        include = INCLUDE.match(line)
        if include and included_layer(file, include[1]) not in (None, *allowed):
            yield f"{file}:{number}: {layer} may not include {include[1]}"


def main() -> int:
    files = sorted(file for file in SOURCES.rglob("*") if file.is_file())
    found = [mistake for file in files for mistake in mistakes(file)]
    for mistake in found:
        print(mistake)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
