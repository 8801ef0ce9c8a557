"""New compiled code removes old code, and nothing else."""

import os
import time
from pathlib import Path

import pytest

from casino.core import compile_cache
from casino.core.compile_cache import cache_folder, is_cached
from casino.core.compiled import kernels

HASH = "0123456789abcdef"


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    monkeypatch.delenv("NUMBA_BOUNDSCHECK", raising=False)
    return tmp_path / "casino-sim"


def compile_as(file):
    """Go through the cache with a compiler that leaves a file of this name, as Numba would."""

    def compiler(cache):
        return lambda function: Path(kernels.numba.config.CACHE_DIR, file).write_text(file)

    kernels._compile_cached(sum, compiler)
    return cache_folder("sum")


def compiled_files(root):
    return {file.name for file in root.rglob("*.nbc")}


def unused_for(days, file):
    os.utime(file, (time.time() - days * 86_400,) * 2)


def test_new_sources_replace_the_code_of_the_old(root, monkeypatch):
    compile_as("old.nbc")
    assert is_cached("sum")
    monkeypatch.setattr(compile_cache, "_sources_hash", HASH.encode)
    assert not is_cached("sum")
    compile_as("new.nbc")
    assert is_cached("sum") and compiled_files(root) == {"new.nbc"}


def test_a_build_that_checks_bounds_keeps_its_own_code(root, monkeypatch):
    compile_as("plain.nbc")
    monkeypatch.setenv("NUMBA_BOUNDSCHECK", "1")
    assert not is_cached("sum")
    compile_as("checked.nbc")
    assert compiled_files(root) == {"plain.nbc", "checked.nbc"}


@pytest.mark.parametrize(
    ("is_there", "days", "is_kept"),
    [(True, 0, True), (True, 29, True), (True, 31, False), (False, 0.5, True), (False, 2, False)],
)
def test_another_installation_keeps_its_code_until_it_is_gone_or_long_unused(
    root, tmp_path, monkeypatch, is_there, days, is_kept
):
    with monkeypatch.context() as other:
        other.setattr(compile_cache, "_sources_hash", HASH.encode)
        other.setattr(compile_cache, "PACKAGE", tmp_path if is_there else tmp_path / "gone")
        unused_for(days, compile_as("other.nbc").parent / "origin")
    compile_as("own.nbc")
    assert compiled_files(root) == ({"own.nbc", "other.nbc"} if is_kept else {"own.nbc"})


def test_loading_code_counts_as_using_it(root, monkeypatch):
    unused_for(99, compile_as("plain.nbc").parent / "origin")
    compile_as("plain.nbc")
    monkeypatch.setenv("NUMBA_BOUNDSCHECK", "1")
    compile_as("checked.nbc")
    assert "plain.nbc" in compiled_files(root)


def test_only_the_products_own_old_caches_are_removed(root, tmp_path):
    old, in_use = root / f"old-{HASH}" / "seal", root / f"in_use-{HASH}" / "seal"
    foreign = [
        root / "written" / HASH,
        root / "notes" / "origin",
        root / "notes" / "seal",
        root / f"compiled-{HASH}" / "unmarked",
        root / f"unsealed-{HASH}" / "notes",
        root / f"file-{HASH}",
        tmp_path / f"beside-{HASH}" / "seal",
        tmp_path / "linked" / "origin",
    ]
    for file in (old, in_use, *foreign):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
        unused_for(1 if file == in_use else 99, file)
    (root / f"compiled-{HASH[::-1]}").symlink_to(tmp_path / "linked")
    compile_as("own.nbc")
    assert not old.parent.exists() and all(file.exists() for file in (in_use, *foreign))
