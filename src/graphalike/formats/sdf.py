"""SD files and molfiles, V2000 and V3000. RDKit parses each record; this finds them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain, islice

from graphalike.formats.job import Job
from graphalike.formats.layout import NAME_TITLES, find_title, require_title
from graphalike.formats.sources import MAX_LINE_LENGTH, Source
from graphalike.graphs.parallel import BATCH_SIZE, Batch

_END_OF_RECORD = re.compile(r"\n\$\$\$\$[^\n]*(?=\n)")
_COUNTS_LINE = re.compile(r"^[ \d]{6}.*[Vv][23]000 *$", re.MULTILINE)
_PROPERTY = re.compile(r"^>[^<\n]*<([^\n]*)>[^\n]*((?:\n(?!> +<)[^\n]*\S[^\n]*)*)", re.MULTILINE)


def read(source: Source, job: Job) -> Iterator[Batch]:
    records, count = _records(source), 0
    while chunk := list(islice(records, BATCH_SIZE // 4)):
        molfiles, names, rows = [], [], []
        for _, text in chunk:
            count += 1
            molfile, end, rest = _from_title(text).partition("\nM  END")
            row = {title: value.strip() for title, value in _PROPERTY.findall(rest)}
            unnamed = source.name if source.suffix == ".mol" else f"{source.name}:{count}"
            molfiles.append(f"{molfile}{end}\n")
            names.append(_name(molfile.partition("\n")[0].strip(), row, job) or unnamed)
            rows.append(row)
        titles = dict.fromkeys(chain.from_iterable(rows))
        if job.options.name_column and count == len(chunk):
            require_title(source, list(titles), job.options.name_column)
        columns = {title: [row.get(title, "") for row in rows] for title in titles}
        lines = [line for line, _ in chunk]
        yield Batch(molfiles, names, lines, f"{source.where}, line", columns, molfiles=True)


def _records(source: Source) -> Iterator[tuple[int, str]]:
    """The first line and the text of each record. The text starts with a line feed."""
    line, held = 1, "\n"
    for block in chain(source.blocks(), ["$$$$\n"]):
        *texts, held = _END_OF_RECORD.split(held + block)
        for text in texts:
            if text.strip():
                yield line, text
            line += text.count("\n") + 1
        if len(held) > MAX_LINE_LENGTH:
            raise source.error("a record is longer than the limit of 64 MB", line)


def _from_title(text: str) -> str:
    """Start exactly three lines above the counts, however many blank lines an editor left."""
    counts = _COUNTS_LINE.search(text)
    if counts is None:
        return text[1:]
    header = ["", "", "", *text[: counts.start()].split("\n")]
    return "\n".join(header[-4:]) + text[counts.start() :]


def _name(title: str, properties: dict[str, str], job: Job) -> str:
    chosen = job.options.name_column
    if not properties or (title and not chosen):
        return title
    position = find_title(list(properties), [chosen] if chosen else NAME_TITLES)
    return title if position is None else list(properties.values())[position]
