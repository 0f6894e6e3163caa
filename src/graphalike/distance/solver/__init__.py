"""The one solver behind every distance.

An edit path deletes all of one graph and inserts all of the other, less the *gain* of what it
keeps: a kept node or edge gains delete + insert - substitute. The solver maps each node of the
smaller graph (the rows) to a node of the larger (the columns), for the largest gain.

    state          what a worker holds
    loading        from edge lists to adjacency, with parallel edges and directions folded
    placement      the gain of a mapping
    assignment     the linear assignment that both bounds end in
    neighbourhoods the quick bound
    relaxation     the strong bound, for pairs that resist the quick one
    tolls          one graph's half of that
    twins          interchangeable nodes
    regrowth       the heuristic that finds good mappings early
    likeness       its view of nodes' wider surroundings
    tree           branch and bound
    setup          how a pair gets in, and its answer out
    schedule       which of these runs next
    batch          the kernel that Python calls
"""
