import numpy as np

from mlc_core.data.dataset import Dataset, Documents, as_texts
from mlc_core.evaluation import atoms as module
from mlc_core.evaluation.atoms import describe_atoms, member_with_atoms
from mlc_core.models.pipeline import train
from mlc_core.models.settings import preset

TOPICS = ["oak", "sea", "tin", "jam"]


def test_an_atoms_words_documents_and_labels_are_of_one_topic(monkeypatch):
    monkeypatch.setattr(module, "VALUES_A_CHUNK", 500)
    random, topics = np.random.default_rng(0), np.arange(200) % 4
    texts = [" ".join(f"{TOPICS[t]}{n}" for n in random.permutation(8)[:6]) for t in topics]
    dataset = Dataset.from_labels("d", Documents(as_texts(texts)), np.eye(4)[topics], TOPICS)
    run = train(
        dataset, preset("dictionary").changed({"dictionary": {"k": 6, "d": 12, "penalty": 1}})
    )
    atoms = describe_atoms(run)
    assert atoms.sizes.sum() == len(run.split.learning)
    assert np.isin(atoms.rows, run.split.learning).all()
    (atom, *_) = atoms.find()
    ((topic, rows),) = atoms.top_labels(atom, 3)
    assert rows == 10 and (topics[atoms.rows[atom]] == topic).all()
    assert atoms.words[atom][0].startswith(TOPICS[topic])
    assert atom in atoms.find(TOPICS[topic].upper(), topic)
    assert atom not in atoms.find(label=(topic + 1) % 4)
    assert len(atoms.find("absent")) == 0


def test_the_blend_has_no_atoms(blend_run):
    assert member_with_atoms(blend_run) is None
