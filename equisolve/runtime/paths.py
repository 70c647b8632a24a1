"""Paths as users give them, and the cache folder."""

import os
from pathlib import Path

import platformdirs

PathLike = str | os.PathLike[str]


def cache_folder() -> Path:
    return Path(os.environ.get("EQUISOLVE_CACHE") or platformdirs.user_cache_dir("equisolve"))
