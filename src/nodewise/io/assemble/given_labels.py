"""The labels of all sources, merged into a class, a list of tags or a number for each node."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nodewise.compute.types import Array
from nodewise.data import GivenLabels, Origin
from nodewise.data.arrow import Cells
from nodewise.data.spelling import MISSING
from nodewise.data.targets.class_rules import is_measurement, merge_spellings, split_tags
from nodewise.data.targets.given import POSITIVE
from nodewise.data.values import Context, numbers_in, required_numbers, without_gaps
from nodewise.errors import InputError, option
from nodewise.io.assemble.label_columns import LabelColumn
from nodewise.io.assemble.node_table import repeats_are_tags
from nodewise.io.options import Options
from nodewise.io.tables.cells import counted, group, is_list, is_text, spell
from nodewise.io.tables.names import fold, is_place
from nodewise.io.tables.values import context_of


def combine(
    sources: Sequence[LabelColumn], ids: Cells, originals: pd.Index, options: Options, notes: list[str]
) -> tuple[GivenLabels, str]:
    """The labels, and their kind: classes, tags or numbers."""
    name = _name(sources, options)
    if not (sources := [source for source in sources if len(source.nodes)]):
        return GivenLabels(name=name, as_classes=options.as_classes), "classes"
    entries = _Entries(sources, name, ids, options, notes)
    readings = {"tags": entries.tags, "numbers": entries.numbers, "classes": entries.classes}
    stated = {source.kind for source in sources}
    as_classes = stated == {"classes"} and not (options.multi_label or options.as_numbers)
    if as_classes or "numbers" in stated:
        readings = {"classes": entries.classes} if as_classes else {"numbers": entries.numbers}
    kind, by_node = next((kind, found) for kind, read in readings.items() if (found := read()))
    # A label that a sheet repeats keeps the sheet's account of how it was chosen.
    chosen, origins = np.zeros(len(ids), np.int8), np.concatenate([source.origins for source in sources])
    chosen[entries.nodes[origins > 0]] = origins[origins > 0]
    labelled = np.array(list(by_node), np.intp)
    picked = labelled[chosen[labelled] > 0]
    labels = GivenLabels(
        zip(originals[labelled].tolist(), by_node.values(), strict=True),
        dict(zip(originals[picked].tolist(), map(Origin, chosen[picked].tolist()), strict=True)),
        name,
        as_classes=options.as_classes or as_classes,
        as_numbers="numbers" in stated,
        only_positives=any(source.only_positives for source in sources)
        and all(value == POSITIVE for value in by_node.values()),
    )
    return labels, kind


def without(
    sources: Sequence[LabelColumn], tests: Sequence[LabelColumn], notes: list[str]
) -> list[LabelColumn]:
    """The sources, less all that they say of the nodes that are to be tested."""
    if not tests:
        return list(sources)
    tested = np.concatenate([test.nodes for test in tests])
    if not len(tested):
        raise InputError(f"{tests[0].table.origin} has no label to test against.")
    if count := np.isin(np.unique(np.concatenate([[], *(source.nodes for source in sources)])), tested).sum():
        notes.append(
            f"the labels of {counted(count, 'test node')} stood among the others too, and are set aside"
        )
    return [source.some(np.flatnonzero(~np.isin(source.nodes, tested))) for source in sources]


def _name(sources: Sequence[LabelColumn], options: Options) -> str:
    if (target := options.target) and len(options.targets) == 1 and not is_place(target):
        return next((s.name for s in sources if fold(s.name) == fold(target)), target)
    return next((s.name for s in sources if not re.fullmatch(r"(?i)label|text|column \d+", s.name)), "label")


@dataclass(frozen=True, eq=False)
class _Entries:
    """Every source's labels end to end. Each kind gives values by node, or none if it does not fit."""

    sources: Sequence[LabelColumn]
    name: str
    ids: Cells
    options: Options
    notes: list[str]

    @cached_property
    def nodes(self) -> Array:
        return np.concatenate([source.nodes for source in self.sources])

    @cached_property
    def _overrides(self) -> Array:
        return np.concatenate([np.full(len(source.nodes), source.overrides) for source in self.sources])

    @cached_property
    def _spelt(self) -> tuple[Array, list[str]]:
        """Each entry's position among the distinct texts, and those texts."""
        coded = pc.dictionary_encode(pa.concat_arrays([source.text for source in self.sources]))
        return coded.indices.to_numpy(), coded.dictionary.to_pylist()

    @cached_property
    def _is_measurement(self) -> bool:
        codes, spellings = self._spelt
        counts = np.bincount(codes[~pd.Index(self.nodes).duplicated(keep="last")], minlength=len(spellings))
        return not self.options.as_classes and is_measurement(spellings, counts, self.name)

    def tags(self) -> dict[int, Any]:
        if (lists := self._lists()) is None:
            return {}
        unlabelled = {marker.strip().lower() for marker in self.options.unlabelled} | {""}
        found = [
            (at, tag, text)
            for at, tags in enumerate(lists)
            for tag in tags
            if (text := (spell(tag) or "").strip()).lower() not in unlabelled
        ]
        codes, spellings = pd.factorize(np.array([text for *_, text in found], object))
        insist = f"{option('as_classes', True)} and {option('multi_label', True)}"
        codes, names = self._merged(codes, spellings.tolist(), insist, "tag")
        typed = not any(isinstance(tag, str) for _, tag, _ in found)
        own: list[Any] = [*names]
        # A store's entry replaces the earlier ones; those of files add up.
        last = {node: at for at, node in enumerate(self.nodes.tolist()) if self._overrides[at]}
        held: dict[int, set[int]] = {node: set() for node in np.unique(self.nodes).tolist()}
        nodes = self.nodes.tolist()
        for (at, tag, _), code in zip(found, codes.tolist(), strict=True):
            own[code] = tag if typed else own[code]
            if last.get(nodes[at], at) == at:
                held[nodes[at]].add(code)
        return {
            node: [own[code] for code in sorted(tags, key=names.__getitem__)] for node, tags in held.items()
        }

    def _lists(self) -> list[list[Any]] | None:
        options = self.options
        repeated = any(len(np.unique(source.nodes)) < len(source.nodes) for source in self.sources)
        certain = options.multi_label or any(is_list(source.values) for source in self.sources)
        if repeated and not (certain or options.as_classes or self._is_measurement):
            certain = any(repeats_are_tags(s.nodes, group(pc.utf8_lower(s.text))[0]) for s in self.sources)
        if not certain and (options.as_classes or split_tags(self._spelt[1]) is None):
            return None
        cells = [
            cell
            for source in self.sources
            for cell in (source.text if is_text(source.values) else source.values).to_pylist()
        ]
        # Where each term has a row of its own, a comma is likely part of its name.
        marks = ";|," if options.multi_label and not repeated else ";|"
        return split_tags(cells, marks if certain else "")

    def numbers(self) -> dict[int, Any]:
        stated = any(source.kind == "numbers" for source in self.sources)
        if not (stated or self._is_measurement or self._needs_its_file()):
            return {}
        remedy = f"Correct it, or pass {option('unlabelled')} that value if it means no label."
        remedy += f" If the values are classes, pass {option('as_classes', True)}."
        values = np.concatenate(
            [required_numbers(s.text, self._context(s), remedy, finite=True) for s in self.sources]
        )
        if gaps := int(np.isnan(values).sum()):
            self.notes.append(
                f"{counted(gaps, 'cell')} of {self.name} with NA or the like: taken as no label"
            )
        standing = self._standing(values, lambda at: f"{values[at]:.15g}", "", ~np.isnan(values))
        return dict(zip(self.nodes[standing].tolist(), values[standing].tolist(), strict=True))

    def _needs_its_file(self) -> bool:
        """Whether the values are numbers such as 1,500, which would be misread away from their file."""
        if self.options.as_classes or not any(re.search(r"\d[.,]\d{3}\b", text) for text in self._spelt[1]):
            return False
        texts = [without_gaps(source.text) for source in self.sources]
        alone = numbers_in(pa.concat_arrays(texts), Context.alone(self.name))
        if np.isnan(alone).sum() > sum(text.null_count for text in texts):
            return False
        in_file = [numbers_in(text, self._context(s)) for text, s in zip(texts, self.sources, strict=True)]
        return not np.array_equal(alone, np.concatenate(in_file), equal_nan=True)

    def _context(self, source: LabelColumn) -> Context:
        context = context_of(source.table, source.name, self.options)
        if not is_text(source.values):
            context = replace(context, decimal=".")
        return replace(context, place=lambda at: source.table.place(source.rows[at]))

    def classes(self) -> dict[int, Any]:
        codes, classes = self._merged(*self._spelt, option("as_classes", True), "class")
        remedy = f" If a node may have several, pass {option('multi_label', True)}."
        standing = self._standing(codes, lambda at: repr(classes[codes[at]]), remedy, codes >= 0)
        values = _own_values(self.sources, codes, classes)[codes[standing]]
        return dict(zip(self.nodes[standing].tolist(), values.tolist(), strict=True))

    def _merged(self, codes: Array, spellings: list[str], insist: str, noun: str) -> tuple[Array, list[str]]:
        codes, kept, merges = merge_spellings(
            codes,
            spellings,
            subject=f"{self.sources[0].table.origin}: {self.name!r}",
            keep_case=self.options.as_classes,
            insist=insist,
        )
        names = [spellings[at] for at in kept]
        self.notes.extend([*merges, *(() if self.options.as_classes else _doubts(names, codes, noun))])
        return codes, names

    def _standing(self, values: Array, say: Callable[[int], str], remedy: str, filled: Array) -> Array:
        """The entry that counts for each labelled node. Files must agree, and a store corrects them."""
        nodes, standing = self.nodes, np.full(len(self.ids), -1)
        plain, later = np.flatnonzero(filled & ~self._overrides), np.flatnonzero(filled & self._overrides)
        standing[nodes[plain[::-1]]] = plain[::-1]
        if len(clashes := plain[values[plain] != values[standing[nodes[plain]]]]):
            pair = standing[nodes[clashes[0]]], clashes[0]
            said = " and ".join(f"{say(at)} ({self._place(at)})" for at in pair)
            more = f" {counted(len(clashes) - 1, 'more row')} clash too." if len(clashes) > 1 else ""
            raise InputError(
                f"The node {self.ids[nodes[pair[0]]].as_py()!r} has two different labels: {said}. "
                f"Keep one.{more}{remedy}"
            )
        earlier = standing[nodes[later]]
        if changed := int(((earlier >= 0) & (values[earlier] != values[later])).sum()):
            self.notes.append(f"the store corrects {counted(changed, 'label')} from the files")
        standing[nodes[later]] = later
        return standing[standing >= 0]

    def _place(self, at: int) -> str:
        for source in self.sources:
            if at < len(source.rows):
                break
            at -= len(source.rows)
        return source.table.place(source.rows[at])


def _doubts(classes: list[str], codes: Array, noun: str) -> Iterator[str]:
    """Notes on classes or tags that may not have been meant as such."""
    known = set(classes)
    for value, size in zip(classes, np.bincount(codes).tolist(), strict=True):
        if value.lower() in {*MISSING, "unknown", "#n/a"}:
            yield (
                f"{value!r} is taken as a {noun} ({counted(size, 'node')}); "
                f"if it means no label, pass {option('unlabelled', value)}"
            )
        elif value[-1] in ".,;!" and value[:-1] in known:
            yield (
                f"{value!r} and {value[:-1]!r} are taken as two {'classes' if noun == 'class' else 'tags'}; "
                "if they are one, correct the spelling"
            )


def _own_values(sources: Sequence[LabelColumn], codes: Array, classes: list[str]) -> Array:
    """Each class as text, or in its own type where it came from a Python object."""
    values = np.array(classes, object)
    typed = [source.values for source in sources]
    if not any(map(is_text, typed)) and len({cells.type for cells in typed}) == 1:
        example = np.empty(len(classes), np.intp)
        example[codes] = np.arange(len(codes))
        own: list[Any] = pa.concat_arrays(typed).take(example).to_pylist()
        values[:] = [
            int(value) if isinstance(value, float) and value.is_integer() else value for value in own
        ]
    return values
