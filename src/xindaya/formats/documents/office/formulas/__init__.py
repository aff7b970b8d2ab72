"""Find which texts of a workbook its formulas depend on, without calculating anything.

1. `syntax.py` parses each formula, and `references.py` resolves its references to the ranges of `areas.py`.
2. `tracing.py` turns it into a flow of `flows.py`: the cells and literals whose text may be its value. On the
   way it records each comparison. `functions.py` says what a function does with its arguments.
3. `workbook.py` does that for every formula, conditional format, validation, filter and pivot table.
4. `dependencies.py` follows the comparisons back to the cells, and says what each one's text must preserve.
5. `keys.py` chooses among the translations accordingly, and `results.py` renews the cached results.
"""
