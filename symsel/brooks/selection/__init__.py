"""The choice of variables on a user's own data.

`select` sets the problem up. `losses` and `costs` give the exact total of any one subset. `search`
finds the few subsets worth that trouble: it walks the `tree` from the `root` in floats, toward one
of the `goals`. `result`, `report` and `plot` say what was found.
"""
