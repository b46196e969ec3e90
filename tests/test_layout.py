"""What import-linter's contracts cannot state."""

import grimp


def test_no_two_files_import_each_other():
    graph = grimp.build_graph("spacy_nlpext", exclude_type_checking_imports=True, cache_dir=None)
    pairs = [
        (first, second)
        for first in graph.modules
        for second in graph.find_modules_directly_imported_by(first)
        if first < second and graph.direct_import_exists(importer=second, imported=first)
    ]
    assert pairs == []
