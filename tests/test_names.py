import ast
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_a_class_name_means_one_thing():
    sources = [*ROOT.glob("pipeline/**/*.py"), *ROOT.glob("solvers/**/*.py")]
    trees = (ast.parse(source.read_text()) for source in sources)
    names = Counter(
        node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef)
    )
    assert len(names) > 100
    assert [name for name, uses in names.items() if uses > 1] == []
