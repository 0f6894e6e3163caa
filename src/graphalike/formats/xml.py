"""XML as a tree without namespaces. Entities are refused, and no DTD is fetched."""

from __future__ import annotations

from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from graphalike.errors import GraphalikeError
from graphalike.formats.sources import Source


def parse_xml(source: Source, root_tag: str) -> Element:
    def refuse_entity(name: str, *_: Any) -> None:
        raise source.error("the file uses XML entities, which are never expanded")

    builder, parser = TreeBuilder(), expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = builder.start
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse_entity
    content = source.content().removeprefix(b"\xef\xbb\xbf")
    document = content.lstrip()
    try:
        parser.Parse(document, True)
    except expat.ExpatError as error:
        line = error.lineno + content.count(b"\n", 0, len(content) - len(document))
        raise source.error(f"not valid XML ({expat.ErrorString(error.code)})", line) from None
    except GraphalikeError:
        raise
    except (LookupError, ValueError) as error:
        raise source.error(f"the declared encoding is not supported ({error})") from None
    root = builder.close()
    for element in root.iter():
        if ":" in element.tag:
            element.tag = element.tag.rpartition(":")[2]
    if root.tag.lower() != root_tag.lower():
        raise source.error(f"the document is a <{root.tag[:40]}>, not a <{root_tag}>")
    return root


def typed(text: str, kind: str) -> Any:
    """The value of an attribute of a declared type, so that the float "1.50" equals 1.5."""
    try:
        if kind in ("int", "integer", "long", "short", "byte", "biginteger"):
            return int(text)
        if kind in ("float", "double", "bigdecimal"):
            return float(text)
    except ValueError:
        return text
    return text.strip().lower() in ("true", "1") if kind in ("bool", "boolean") else text
