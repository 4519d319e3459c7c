"""Dated trees of real languages: the shipped ages, attested ancestors and contact languages."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import ks_2samp

from ursprache.formats.languages.glottolog import embedded_glottolog
from ursprache.formats.languages.history import beside_lexifiers, contact_origins, shipped_rows
from ursprache.phylogeny.ages import Age, known_ages
from ursprache.phylogeny.classification import ANCESTOR_GAP, classify, languages_by_family
from ursprache.phylogeny.comparison import common_ancestors
from ursprache.phylogeny.constants import shipped_branching
from ursprache.phylogeny.dated.fit_branching import fit_ages, sample_of
from ursprache.phylogeny.dated.known import consistent_ages
from ursprache.phylogeny.generate import generate_trees


def years_of(languages, clade, count=200, seed=0, **options):
    """The ages of a clade, where some language is a living one."""
    sample = generate_trees(languages, "dated", count, seed, **options)
    nodes = zip(sample.forests, sample.clades[clade], strict=True)
    return np.array([1000 * (forest.heights[0] - forest.depth[node]) for forest, node in nodes])


def parting(languages):
    """The years at which the first two languages part."""
    forests = generate_trees(languages, "dated", 100, 0).forests
    return np.array([1000 * (tree.heights[0] - tree.depth[common_ancestors(tree)[0, 1]]) for tree in forests])


def test_every_shipped_age_and_date_holds():
    glottolog = embedded_glottolog()
    known, holding = known_ages(glottolog), set()
    sample = sample_of(list(languages_by_family(glottolog).keys() - {""}), glottolog)
    for rows in sample.by_family().values():
        top = classify(sample.take(rows), glottolog, known, {}).top
        ages = consistent_ages(top)
        assert [node.name for node in top.subtree() if node.age and node not in ages] == []
        holding |= {node.name for node, age in ages.items() if age == known.get(node.name)}
    assert holding == known.keys()
    assert all(age.low < age.median < age.high and age.source for age in known.values())


def test_the_shipped_model_is_what_the_shipped_ages_give():
    glottolog, shipped = embedded_glottolog(), shipped_branching()
    fitted = fit_ages(known_ages(glottolog), glottolog, shipped.closeness, 0)
    assert fitted == pytest.approx(shipped, abs=0.05)


def test_the_tables_name_what_glottolog_has():
    glottolog = embedded_glottolog()
    names = {languoid.name for languoid in glottolog.languoids.values()} | glottolog.sizes.keys()
    for row in shipped_rows("formats/languages/historical.csv"):
        assert glottolog.languoids[row["glottocode"]].name == row["name"]
        assert row["ancestor_of"] in names or not row["ancestor_of"]
        assert bool(row["source"]) == bool(row["years_ago"])
    for row in shipped_rows("formats/languages/contact.csv"):
        assert row["name"] in names
        assert glottolog.languoids[row["lexifier_glottocode"]].name == row["lexifier"]


@pytest.mark.parametrize("clade", ["Romance", "Western Romance", "Italic", "Indo-European"])
def test_nested_known_ages_keep_their_medians_and_ranges(real, clade):
    years, age = years_of(real("French"), clade, 2000), known_ages(embedded_glottolog())[clade]
    for limit, share in ((age.low, 0.025), (age.median, 0.5), (age.high, 0.975)):
        assert (years < limit).mean() == pytest.approx(
            share, abs=4 * np.sqrt(share * (1 - share) / len(years))
        )


def test_a_modelled_age_does_not_depend_on_the_sample(real):
    assert "Central Mande" not in known_ages(embedded_glottolog())
    few, many = (
        real("Bambara"),
        real("Bambara", "Susu", "Vai", "Mandinka", "Soninke", "Dan", "Loko", "Kuranko"),
    )
    assert (
        ks_2samp(years_of(few, "Central Mande", 1000, 0), years_of(many, "Central Mande", 1000, 1)).pvalue
        > 1e-3
    )


def test_a_given_age_holds_exactly_and_only_the_shipped_ages_against_it_give_way(real):
    languages, options = real("French", "Hindi"), {"ages": {"Indo-European": Age(3000, 0)}}
    np.testing.assert_allclose(years_of(languages, "Indo-European", **options), 3000)
    assert years_of(languages, "Indo-Iranian", **options).max() < 3000
    assert np.median(years_of(languages, "Romance", **options)) == pytest.approx(
        1730, rel=4 * 1.25 * 0.075 / 14
    )


@pytest.mark.parametrize(
    ("ancestor", "descendant"),
    [
        ("Latin", "Romanian"),
        ("Old English", "English"),
        ("Middle English", "English"),
        ("Old Norse", "Icelandic"),
        ("Classical Arabic", "Maltese"),
        ("Sanskrit", "Hindi"),
        ("Middle French", "French"),
    ],
)
def test_an_attested_ancestor_lies_beside_the_line_of_its_descendants(real, ancestor, descendant):
    languages = real(ancestor, descendant)
    np.testing.assert_allclose(parting(languages), languages.years_ago[0] + ANCESTOR_GAP)


def test_an_ancestor_that_the_user_dates_earlier_stays_beside_the_line(real):
    languages = replace(real("Latin", "French"), years_ago=np.array([2200.0, 0]))
    np.testing.assert_allclose(parting(languages), 2200 + ANCESTOR_GAP)


@pytest.mark.parametrize(
    ("contact", "lexifier", "age"),
    [("Jamaican Creole English", "English", 370), ("Tok Pisin", "English", 190), ("Hiri Motu", "Motu", 130)],
)
def test_a_contact_language_parts_from_its_lexifier_at_its_age(real, contact, lexifier, age):
    languages = real(contact, lexifier)
    assert [origin and origin.age for origin in contact_origins(languages)] == [age, None]
    years = parting(beside_lexifiers(languages, embedded_glottolog()))
    assert np.median(years) == pytest.approx(age, rel=4 * 1.25 * 0.08 / 10)
