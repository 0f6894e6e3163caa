"""The few SVG elements that pictures are made of. All text passes through `text` or `tooltip`."""

from __future__ import annotations

from html import escape
from typing import NamedTuple

from rich.cells import cell_len

from graphalike.errors import visible
from graphalike.picture import Picture

INK, MUTED, RULE, PAPER = "#1f2933", "#66727f", "#dde2e7", "#ffffff"
FONTS = "Helvetica, Arial, 'Liberation Sans', 'DejaVu Sans', sans-serif"


class Panel(NamedTuple):
    """SVG elements that lie between (0, 0) and (width, height)."""

    width: float
    height: float
    body: str

    def at(self, x: float, y: float, scale: float = 1) -> str:
        return element("g", self.body, transform=f"translate({x:.1f} {y:.1f}) scale({scale:.4g})")

    def scaled(self, scale: float) -> Panel:
        return Panel(self.width * scale, self.height * scale, self.at(0, 0, scale))

    def picture(self, description: str) -> Picture:
        paper = element("rect", width=self.width, height=self.height, fill=PAPER)
        source = self._replace(body=paper + self.body).document(description)
        return Picture(source, description, max(self.width, self.height))

    def document(self, description: str) -> str:
        return element(
            "svg",
            self.body,
            xmlns="http://www.w3.org/2000/svg",
            width=self.width,
            height=self.height,
            viewBox=f"0 0 {self.width:.1f} {self.height:.1f}",
            font_family=FONTS,
            role="img",
            aria_label=visible(description),
        )


def element(tag: str, markup: str = "", **attributes: str | float | None) -> str:
    """`stroke_width=2` is written stroke-width="2", and `class_` as class."""
    written = "".join(
        f' {name.strip("_").replace("_", "-")}="{_attribute(value)}"'
        for name, value in attributes.items()
        if value is not None
    )
    return f"<{tag}{written}>{markup}</{tag}>" if markup else f"<{tag}{written}/>"


def _attribute(value: str | float) -> str:
    return escape(value) if isinstance(value, str) else f"{round(value, 1):g}"


def text(
    x: float,
    y: float,
    words: str,
    size: float = 13,
    fill: str = INK,
    anchor: str = "middle",
    **attributes: str | float | None,
) -> str:
    """One line, with its middle at the height `y`."""
    attributes |= {"font_size": size, "fill": fill, "text_anchor": anchor}
    return element("text", escape(visible(words)), x=x, y=y + 0.35 * size, **attributes)


def tooltip(words: str) -> str:
    return element("title", escape(shortened(words, 500)))


def shortened(words: str, most: int) -> str:
    """Cut in the middle, since generated names tend to differ at their ends."""
    words = visible(words)
    if len(words) <= most:
        return words
    return f"{words[: most - most // 3 - 1]}…{words[-(most // 3) :]}"


def text_width(words: str, size: float) -> float:
    """An estimate on the wide side: the viewer chooses the font."""

    def ems(letter: str) -> float:
        if cell_len(letter) == 2 or letter in "mwMW@%…→":
            return 1.0
        return 0.36 if letter in "fijlrtI.,:;|!'()[]- " else 0.72 if letter.isupper() else 0.63

    return size * sum(map(ems, words))
