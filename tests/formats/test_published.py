"""The embedded data, WALS, Grambank, Glottolog and published trees."""

import csv
import os
import zipfile
from collections import Counter
from unittest import mock

import dendropy
import numpy as np
import pytest

from tests.formats.inputs import cells, fates, notes, study, used
from ursprache.core.data_options import DataOptions
from ursprache.study.prepare import attach_trees, load_dataset, select

# The root's name, and the years in a unit of the file.
PHYLOGENIES = {
    "bouckaert_et_al2012": ("Indo-European", 1),
    "bouckaert_et_al2018": ("Pama-Nyungan", 1),
    "chang_et_al2015": ("Indo-European", 1),
    "dunn_et_al2011": ("Uto-Aztecan", None),
    "gray_et_al2009": ("Austronesian", 1000),
    "grollemund_et_al2015": ("Bantu", 1),
    "honkola_et_al2013": ("Uralic", 100),
    "kitchen_et_al2009": ("Semitic", 1),
    "kolipakam_et_al2018": ("Dravidian", 1),
    "sagart_et_al2019": ("Sino-Tibetan", 1000),
}
OUTGROUPS = {"gray_et_al2009": {"Buyang", "OldChinese"}}


@pytest.fixture(scope="module")
def grambank(shared):
    with mock.patch.dict(os.environ, URSPRACHE_DATA=str(shared / "data")):
        return load_dataset(DataOptions(data="grambank"))


def on_trees(dataset, **given):
    options = DataOptions(**given)
    return attach_trees(select(dataset, options), options, 1)


def last_tree(folder):
    """Read the last tree of a posterior sample, or the summary tree, with DendroPy."""
    if (packed := folder / "posterior.trees.zip").exists():
        with zipfile.ZipFile(packed) as archive:
            lines = archive.read(archive.namelist()[0]).decode().splitlines()
    else:
        lines = (folder / "summary.trees").read_text(encoding="utf-8").splitlines()
    trees = [line for line in lines if line.strip().lower().startswith("tree ")]
    text = "\n".join([*lines[: lines.index(trees[0])], trees[-1], "end;"])
    return len(trees), dendropy.Tree.get(
        data=text, schema="nexus", rooting="force-rooted", preserve_underscores=True
    )


@pytest.mark.parametrize("name", PHYLOGENIES)
def test_every_phylogeny_takes_a_grambank_trait(name, grambank, shared_data):
    family, years = PHYLOGENIES[name]
    count, tree = last_tree(shared_data / "phlorest" / name / "cldf")
    found = on_trees(grambank, trait="GB022", trees=f"phlorest:{name}", burn_in=count - 1)
    assert (found.trees.names, found.trees.dated) == ((family,), years is not None)
    assert found.traits[0].counts.min() > 0
    inside = [tip for tip in tree.leaf_nodes() if tip.taxon.label not in OUTGROUPS.get(name, ())]
    root = tree.mrca(taxa=[tip.taxon for tip in inside])
    depth = {tip.taxon.label: tip.distance_from_root() - (root.distance_from_root() or 0) for tip in inside}
    forest, fate_of = found.trees.forests[0], fates(found)
    attested = forest.tips_by_language[~found.languages.is_proto]
    ours = {fate_of[found.languages.label[forest.language[tip]]].tip: forest.depth[tip] for tip in attested}
    # Negative branches are set to zero, and those of no length repaired.
    assert ours == pytest.approx({tip: depth[tip] * (years or 1000) / 1000 for tip in ours}, rel=2e-3)
    if years:
        assert f"root {max(depth.values()) * years:,.0f} years old" in notes(found)


def test_the_wrong_unit_of_the_bantu_trees_is_corrected(grambank, shared_data):
    found = on_trees(grambank, trait="GB020", trees="phlorest:grollemund_et_al2015")
    assert np.median([forest.heights[0] for forest in found.trees.forests]) == pytest.approx(7, abs=0.2)
    assert "states centuries but is in years: corrected" in notes(found)


def test_the_austronesian_posterior_is_mended_and_loses_its_outgroups(grambank, shared_data):
    found = on_trees(grambank, trait="GB020", trees="phlorest:gray_et_al2009", num_trees=1000)
    assert len(found.trees) == 1000
    assert "Set 84 negative branches" in notes(found)
    assert "2 outgroups from phlorest:gray_et_al2009: Buyang, OldChinese" in notes(found)
    assert any("Gray" in citation.text for citation in found.citations)


def test_the_global_tree_reports_each_family(grambank, shared_data):
    found = on_trees(
        grambank, trait="GB020", trees=shared_data / "global-tree/wrangled.tree", unit="millennia"
    )
    assert len(found.trees.names) == 1
    assert len(found.languages) > 1900
    assert list(found.languages.by_family())[:2] == ["Austronesian", "Atlantic-Congo"]


def test_grambank_has_the_values_of_its_file(grambank, shared_data):
    with (shared_data / "grambank-1.0.3/cldf/values.csv").open(encoding="utf-8") as file:
        expected = {row[1]: row[3] for row in csv.reader(file) if row[2] == "GB130" and row[3] != "?"}
    found = cells(grambank.languages, grambank.trait("GB130"))
    assert {label: value for label, value in found.items() if value != "?"} == expected


def test_both_orders_in_grambank_can_mean_either(grambank):
    found = on_trees(grambank, trait="GB130", recode="both=SV|VS", num_trees=1)
    assert found.traits[0].states == ("1", "2")


def test_wals_gives_word_order_and_keeps_the_language_nan(shared_data):
    found = study("wals-2011", recode="No dominant order=?", num_trees=1)
    assert found.traits[0].states == ("SOV", "SVO", "VSO", "VOS", "OVS", "OSV")
    assert found.present["81A"][:2] == pytest.approx((0.48, 0.41), abs=0.005)
    assert used(found)["nan"] == "VSO"
    assert "other" not in found.trees.names


def test_the_embedded_data_has_ambiguous_tips_isolates_and_flags():
    found = study("uriel", num_trees=1)
    tally = Counter(len(value.split("|")) for value in used(found).values())
    assert tally[1] > 1100
    assert tally[2] > 50
    assert (used(found)["nucl1643"], used(found)["stan1293"]) == ("SOV", "SVO")
    assert "Basque" in found.trees.names
    assert len(load_dataset(DataOptions()).trait_ids) > 300


def test_a_named_glottolog_release_classifies(shared_data):
    found = study({"eng": "x", "sing1272": "y", "Finnish": "x"}, glottolog="glottolog-5.1", num_trees=1)
    assert found.languages.family == ("Uralic", "Indo-European", "Indo-European")
    assert found.languages.lineage[2][-1] == "English"
    assert "glottolog-5.1" in found.hashes


def test_the_reference_forest_keeps_every_language(shared):
    folder = shared / "reference/forest"
    files = sorted(folder.glob("*.nwk"))
    found = study(folder / "table.csv", trees=files, unit="millennia")
    assert found.trees.names == tuple(file.stem for file in files)
    assert len(found.languages) == 682
    assert set(found.hashes) == {"table.csv", *(file.name for file in files)}
