"""The bundled scenarios."""

from pathlib import Path


def bundled() -> dict[str, Path]:
    """Return the files by name. A wheel holds them in the package, a checkout at its top level."""
    here = Path(__file__).parent
    folder = here / "bundled" if (here / "bundled").is_dir() else here.parents[1] / "scenarios"
    return {file.stem: file for file in sorted(folder.glob("[!.]*.yaml"))}
