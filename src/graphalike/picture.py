"""A finished picture, and the files that it can be saved as."""

from __future__ import annotations

from pathlib import Path

from graphalike.files import PICTURE_TYPES, PathLike, destination, replacing

# A PNG has two pixels to the unit, for sharp screens, unless its longer side would pass this.
MOST_PIXELS = 6000


class Picture:
    """A drawing. Jupyter displays it; `svg` is its source."""

    def __init__(self, svg: str, description: str, longer_side: float) -> None:
        self.svg, self._description, self._longer_side = svg, description, longer_side

    def png(self) -> bytes:
        import resvg_py
        from rdkit import RDConfig

        # RDKit's Telex stands in on a machine that has no fonts.
        return resvg_py.svg_to_bytes(
            self.svg,
            background="white",
            zoom=min(2, MOST_PIXELS / self._longer_side),
            font_dirs=[str(Path(RDConfig.RDDataDir, "Fonts"))],
            sans_serif_family="Telex",
        )

    def save(self, path: PathLike) -> None:
        """Write an .svg or .png file."""
        target = destination(path, PICTURE_TYPES)
        content = self.png() if target.suffix.lower() == ".png" else self.svg.encode()
        with replacing(target) as file:
            file.write(content)

    def saved(self, path: PathLike | None) -> Picture:
        """This picture, after saving it if there is a path."""
        if path is not None:
            self.save(path)
        return self

    def _repr_svg_(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        return f"<Picture: {self._description!r}>"
