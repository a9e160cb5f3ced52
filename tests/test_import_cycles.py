"""The import contracts compare siblings only, so they would miss a cycle through a package's `__init__.py`."""

import graphlib

import grimp


def test_no_module_imports_itself_through_others():
    graph = grimp.build_graph("refrain", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(graphlib.TopologicalSorter(imports).static_order())  # raises CycleError, which names the cycle
    assert order.index("refrain.lexicon.text") < order.index("refrain.lexicon")
