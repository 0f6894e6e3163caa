"""Everything that the solver knows about the pair in hand. Gains are whole numbers in float64."""

from graphalike.native.structs import (
    Arena,
    DoubleGrid,
    Doubles,
    IntGrid,
    Ints,
    Longs,
    SingleGrid,
    Singles,
    Struct,
)

NONE = -1
# The gain of a substitution that is never worth making.
FORBIDDEN = -(2.0**70)


class Rules(Struct):
    """What kept things gain."""

    same_node: float
    other_node: float  # under a table, its least entry
    table: Doubles  # if table_width > 0, it replaces those two: (first's label, second's label)
    table_width: int
    any_edge: float
    same_edge: float  # on top of any_edge
    directed: bool
    step: float  # divides every gain
    edge_step: float  # divides the gain of every edge
    least_cost: float
    # What it costs to keep nothing, for each node and edge.
    node_delete: float
    node_insert: float
    edge_delete: float
    edge_insert: float
    label_buckets: int  # edge labels that the quick bound tells apart: none if there is only one
    features: int  # counts that the quick bound keeps for each node


class Source(Struct):
    """One graph as the caller holds it."""

    nodes: int
    edges: int
    node_label: Ints
    ends: Ints  # source, target, source, target...
    edge_label: Ints


class Side(Struct):
    """One graph.

    A *kind* says what joins two nodes, seen from the first: 0 for nothing; 4 x label + 1 for one
    edge, or + 2 if it points backwards; for several edges, minus their place in `bundles`.
    """

    nodes: int  # on the column side, this includes the void nodes that stand for deletion
    label: Ints
    between: IntGrid  # (node, node): kind; loops are on the diagonal
    has_loops: bool
    bundles: Ints  # runs of a count, then that many kinds in rising order

    # The ends of single edges at node u are end_start[u]:end_start[u + 1].
    end_start: Ints
    end_node: Ints
    end_kind: Ints
    # The same, with one arc for each neighbour.
    arc_start: Ints
    arc_node: Ints
    arc_kind: Ints
    # A link is a pair of adjacent nodes.
    links: int
    tail: Ints
    head: Ints

    open_gain: DoubleGrid  # (feature, node): half the gain of its edges to unplaced nodes
    twin: Ints  # the next node in the ring of its twins
    signature: Longs
    scratch: Ints


class Placement(Struct):
    """A partial mapping."""

    gain: float
    image: Ints
    anchored: DoubleGrid  # (row, column): the node's gain, plus that of edges to placed nodes


class Assignment(Struct):
    """A linear assignment and its duals: profit[u] + price[v] >= gain[u, v]."""

    gain: DoubleGrid  # the last row is the spare, which takes every column that is left over
    profit: Doubles
    price: Doubles  # infinite for columns that are placed or only pad the row
    image: Ints
    owner: Ints
    waiting: Ints  # rows without a column
    # For the search for an augmenting path.
    distance: Doubles
    via: Doubles
    open_price: Doubles
    tie_break: Doubles
    scanned: Ints
    scanned_at: Doubles


class Tree(Struct):
    """The path from the root to the node in hand. Each choice opens a level."""

    level: int
    order: Ints  # rows, the placed ones first
    placed: int
    level_start: Ints  # by level: the place in `order` of the row that opened it
    struck: SingleGrid  # (row, column): the level that ruled it out, or infinity
    choices: Doubles  # by row: how many columns are left to it
    prices: DoubleGrid  # by level, to warm-start the assignment
    images: IntGrid
    twins_known: bool
    pristine: bool  # whether this round has yet to bound its root


class Tolls(Struct):
    """One graph's half of the relaxation. Link e is arc e from its tail, half + e from its head."""

    nodes: int
    span: int  # nodes, padded
    links: int
    half: int  # links, padded
    tail: Ints
    head: Ints
    degree: Singles
    toll: SingleGrid  # (arc, other node)
    safe_toll: SingleGrid  # the same, corrected until the bound holds
    flow: SingleGrid  # (arc, other node)
    across: SingleGrid  # (other node, arc): room for either of these, transposed
    pairs: SingleGrid  # (other link, arc)
    income: SingleGrid  # (node, other node): the tolls of the node's arcs
    next_share: SingleGrid  # (node, other node)
    price: Singles  # by node
    price_step: Singles


class Relaxation(Struct):
    rows: Tolls
    columns: Tolls
    unit: float  # the gain that counts as 1 here
    top_gain: float
    step: float
    iterations: int
    prices: Doubles  # for the assignment
    image: Ints
    node_gain: SingleGrid  # (row, column), very low where struck
    share: SingleGrid  # (row, column): how much of the row is mapped to the column
    link_gain: SingleGrid  # (row link, column arc)
    live_gain: SingleGrid  # the same, very low where an end is struck
    link_share: SingleGrid
    spare_pairs: SingleGrid
    spare_nodes: SingleGrid
    # The iterate is one run of memory, saved for as many levels as fit.
    iterate: Singles
    iterate_size: int
    size: int  # of the iterate and the scratch grids after it; 0 until they are allotted
    saved: SingleGrid
    saved_levels: int


class Regrowth(Struct):
    attempts: int
    placement: Placement
    blocked: Doubles  # by column: 0 if free, else minus infinity
    unlikeness: SingleGrid  # (row, column)
    row_profile: SingleGrid
    column_profile: SingleGrid
    queue: Ints
    seen_from: Ints
    noise: Singles
    wish: Ints  # by row: its best free column
    wish_score: Doubles
    random: int
    failures: int  # attempts since the last that gained
    # The attempt in hand.
    stage: int
    loose: Ints
    loose_count: int
    is_loose: Ints
    pending: int
    old_image: Ints
    old_gain: float
    caution: float
    daring: float


class Work(Struct):
    arena: Arena
    rules: Rules
    first: Source
    second: Source
    rows: Side
    columns: Side
    swapped: bool  # whether the rows are the second graph
    simple_first_nodes: int  # of the first graph's side, if that is loaded and simple; else NONE
    real_columns: int  # without the voids
    width: int  # columns, padded
    node_gain: DoubleGrid

    placement: Placement
    assignment: Assignment
    tree: Tree
    relaxation: Relaxation
    regrowth: Regrowth

    full_cost: float  # of keeping nothing
    best: float
    best_image: Ints
    ceiling: float  # no mapping gains more
    floor: float  # lower gains are of no interest to the caller
    want: float  # the tree looks for this gain or more
    # Every gain is `origin` plus a multiple of `step`.
    origin: float
    step: float
    rounding: float  # how far a sum of gains may be off: 0, but for very large graphs
    relaxed: bool  # whether the tree uses the strong bound
    effort: int  # roughly nanoseconds, but counted: the clock costs too much to read
    stride: float
    round_start: int
    last_round: int
    next_switch: int
    crowding: float  # how little is expected of the strong bound
    strong_lead: float  # how far it came out below the quick one, at the root
    next_regrowth: int
    next_poll: int
    pause_at: float
    deadline: float
