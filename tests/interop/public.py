"""Files that other programs wrote, which are not part of the project."""

import csv
import os
from pathlib import Path

import pytest


def public_files(*suffixes):
    """$TENSORD_PUBLIC_FILES is a folder whose SOURCES.tsv has columns `file` and `expected`."""
    folder = os.environ.get("TENSORD_PUBLIC_FILES")
    if not folder:
        reason = "TENSORD_PUBLIC_FILES names no folder of files"
        return [pytest.param(None, None, marks=pytest.mark.skip(reason=reason))]
    lines = Path(folder, "SOURCES.tsv").read_text().splitlines()
    return [
        pytest.param(Path(folder, row["file"]), row["expected"], id=row["file"])
        for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
        if row["file"].endswith(suffixes)
    ]
