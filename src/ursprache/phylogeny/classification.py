"""A family's whole classification as a tree with polytomies, with the sampled languages among its leaves."""

import functools
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ursprache.core.arrays import Floats
from ursprache.core.languages import Languages, sphere_points
from ursprache.formats.languages.glottolog import Glottolog, Languoid
from ursprache.formats.languages.history import contact_languages, historical_languages, usual_years_ago
from ursprache.phylogeny.ages import Age, Estimate

Path = tuple[str, ...]

ANCESTOR_GAP = 30.0
"""The years by which an attested ancestor is younger than the node that it shares with its descendants."""


def shared_start(paths: Sequence[Path]) -> Path:
    """Return the clades that all the paths begin with."""
    first, last = min(paths, default=()), max(paths, default=())
    return first[: next((i for i, (a, b) in enumerate(zip(first, last, strict=False)) if a != b), len(first))]


def lineages(members: Languages) -> list[Path]:
    """Return the lineage of each language of one family.

    A language that the classification does not know is put directly under the family's clade or, if there is
    none of that name, under the smallest clade that holds the others.
    """
    family = members.family[0]
    common = shared_start([lineage for lineage in members.lineage if lineage])
    is_clade = family in common
    home = common[: common.index(family) + 1] if is_clade else common
    return [
        lineage or (home if is_clade or not code else ())
        for lineage, code in zip(members.lineage, members.glottocode, strict=True)
    ]


@dataclass(eq=False, slots=True)
class Node:
    """A clade, a language or a sampled row.

    Attributes:
        age: What is known of its age. That of a leaf is when it was spoken.
        size: Its number of languages, sampled or not. The rows of one language share a size of 1.
        point: Its place, within the unit sphere. A clade's is the mean of its children's, so that a few
            languages overseas hardly move it.
        is_sampled: Whether it is, or holds, a sampled row.
    """

    name: str
    parent: "Node | None" = None
    children: list["Node"] = field(default_factory=list)
    age: Age | Estimate | None = None
    size: float = 1.0
    point: Floats | None = None
    is_sampled: bool = False

    def add(self, name: str = "", adopting: Sequence["Node"] = ()) -> "Node":
        """Add a child, and move some of the other children below it."""
        child = Node(name, self, list(adopting))
        for node in child.children:
            self.children.remove(node)
            node.parent = child
        self.children.append(child)
        return child

    def ancestors(self) -> Iterator["Node"]:
        """Yield the nodes above, from the parent to the top."""
        node = self.parent
        while node:
            yield node
            node = node.parent

    def subtree(self) -> list["Node"]:
        """Return this node and all below it, parents before children."""
        nodes = [self]
        for node in nodes:
            nodes += node.children
        return nodes


@dataclass(frozen=True, eq=False)
class Classification:
    """The top-level families that hold one family's sample, with all their languages.

    Attributes:
        top: The highest node. It is above the family's ancestor if the family is a part of a larger one.
        tips: The leaf of each sampled row.
        clades: By name, the family's ancestor and every clade between it and a sampled row.
    """

    top: Node
    tips: list[Node]
    clades: dict[str, Node]


def classify(
    members: Languages,
    glottolog: Glottolog,
    known: Mapping[str, Estimate],
    given: Mapping[str, Age],
    *,
    with_splits: bool = True,
) -> Classification:
    """Put one family's languages into Glottolog's tree, and note on its nodes the ages known and given.

    The family's ancestor is the clade that has its name, or else the smallest that holds all its languages.
    Several top-level families hang from an added node. ``with_splits`` also dates the nodes at which attested
    ancestors and contact languages branch off.
    """
    family, paths = members.family[0], lineages(members)
    for row, code in enumerate(members.glottocode):
        languoid = glottolog.languoids.get(code)
        paths[row] += (languoid.name if languoid else f"\0{code or members.label[row]}",)
    nodes: dict[Path, Node] = {(): Node(family)}

    def node_at(path: Path) -> Node:
        if path not in nodes:
            nodes[path] = node_at(path[:-1]).add(path[-1])
        return nodes[path]

    tops = dict.fromkeys(path[0] for path in paths)
    whole = [languoid for top in tops for languoid in languages_by_family(glottolog).get(top, ())]
    degrees = [(languoid.latitude or "nan", languoid.longitude or "nan") for languoid in whole]
    places = np.array(degrees, float).reshape(-1, 2)
    for languoid, point in zip(whole, _or_none(sphere_points(*places.T)), strict=True):
        node = node_at((*languoid.lineage, languoid.name))
        node.point = point
        if years := usual_years_ago(languoid.code, glottolog):
            node.age = Estimate(years, years, years)

    tips = [node_at(path).add(name) for path, name in zip(paths, members.name, strict=True)]
    _describe_tips(tips, members, glottolog)

    common = shared_start(paths)
    root = common[: common.index(family) + 1] if family in common else shared_start(lineages(members))
    clades = {path[end - 1]: nodes[path[:end]] for path in paths for end in range(len(root) or 1, len(path))}
    by_name = {path[-1]: node for path, node in nodes.items() if path} | clades
    for node in nodes.values():
        if node.children:
            node.age = known.get(node.name)
    if with_splits:
        _date_splits(by_name, glottolog)
    clades[family] = by_name[family] = nodes[root]
    # The root may have two names, and the age given for the family's comes last.
    for name in sorted(given.keys() & by_name.keys(), key=lambda name: name == family):
        by_name[name].age = given[name]
    top = nodes[root[:1]]
    top.parent = None
    _measure(top)
    return Classification(top, tips, clades)


@functools.lru_cache(maxsize=2)
def languages_by_family(glottolog: Glottolog) -> Mapping[str, list[Languoid]]:
    """Return the languages of each top-level family."""
    families: dict[str, list[Languoid]] = {}
    for code, language in glottolog.language_of.items():
        if code == language and (languoid := glottolog.languoids.get(code)):
            families.setdefault(languoid.path.partition(", ")[0], []).append(languoid)
    return families


def _or_none(points: Floats) -> list[Floats | None]:
    return [None if math.isnan(point[0]) else point for point in points]


def _describe_tips(tips: Sequence[Node], members: Languages, glottolog: Glottolog) -> None:
    languages = [
        glottolog.language_of.get(code) or tip.parent
        for code, tip in zip(members.glottocode, tips, strict=True)
    ]
    varieties, points = Counter(languages), _or_none(members.points)
    for row, tip in enumerate(tips):
        tip.is_sampled, tip.size, tip.point = True, 1 / varieties[languages[row]], points[row]
        if years := float(members.years_ago[row]):
            tip.age = Age(years, 0)


def _date_splits(nodes: Mapping[str, Node], glottolog: Glottolog) -> None:
    """Date the parting of attested ancestors from their descendants, and of contact languages from lexifiers."""
    splits = []
    for code, (name, years, descendants) in historical_languages().items():
        name = glottolog.languoids[code].name if code in glottolog.languoids else name
        if name in nodes and descendants in nodes:
            dates = [node.age.median for node in nodes[name].subtree() if node.age]
            years = max([years, *dates]) + ANCESTOR_GAP
            splits.append((Estimate(years, years, years), name, descendants))
    for name, code, age in contact_languages().values():
        if name in nodes and code in glottolog.languoids and glottolog.languoids[code].name in nodes:
            splits.append((Estimate(age, 0.85 * age, 1.15 * age), name, glottolog.languoids[code].name))
    # The youngest come first, so that each later split gathers the earlier ones below it.
    for estimate, name, other in sorted(splits):
        _split_node(nodes[name], nodes[other]).age = estimate


def _split_node(language: Node, other: Node) -> Node:
    """Return the node at which ``language`` parts from ``other``, and make that a split in two.

    If ``other`` holds the language, it is that node, and the language's branch is the first to leave it.
    """
    own_line, other_line = [language, *language.ancestors()], [other, *other.ancestors()]
    shared = next(node for node in own_line[1:] if node in other_line)
    branches = [child for child in shared.children if child in own_line or child in other_line]
    if len(shared.children) <= 2:
        return shared
    if shared is not other:
        return shared.add(adopting=branches)
    shared.add(adopting=[child for child in shared.children if child not in branches])
    return shared


def _measure(top: Node) -> None:
    """Describe each inner node by its children."""
    for node in reversed(top.subtree()):
        if children := node.children:
            node.size = sum(child.size for child in children)
            if points := [child.point for child in children if child.point is not None]:
                node.point = sum(points[1:], points[0]) / len(points)
            node.is_sampled = any(child.is_sampled for child in children)
