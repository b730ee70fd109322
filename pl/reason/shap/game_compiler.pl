:- module(pydt_game_compiler, [compile_game/3]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module('../../data/lanes').
:- use_module(quadrature).
:- use_module(routes).

/** <module> Compiling a game to multiplications by constants

Let each attribute be known with probability t. An attribute's Shapley value is then the integral,
over t from 0 to 1, of its expected marginal contribution. That is a polynomial whose degree is less
than the number of distinct attributes on a path, so quadrature on half as many points is exact.

For one t, a row's *weight* at a node is its probability of reaching the node, and its *payoff* is
the sum of weight times value over the leaves below. A row that is active at a test (routes.pl)
passes the attribute's earlier tests with probability f = t + (1 - t)PathCover. It then takes its
own branch with probability t/f, and otherwise follows the covers, as every other row does.

The expected marginal contribution is a sum over the attribute's tests, for the rows active there:

    (payoff of the row's branch/f of that branch - payoff of the test/f of the test)/(1 - t)

Every multiplier depends only on a row's branch, so it is a few integers and masks:

    program(Rows, RootWeights, Node, Accumulators)      each accumulator is Name-sum(Vector)
    node(Accumulator, Masks, Leaves, Children, Factors) each mask is mask(Rows, Vector)
    child(WeightFactors, Node, Factors)                 `remainder`: what its only sibling leaves
    leaves(PayoffFactors, Factors)                      all the leaf children together, or `none`
    factor(Constant, Terms)                             each term, Mask-Integer, adds to Constant

A list of factors has one for each quadrature point. The Factors of a node or a child multiply the
payoffs of its subtrees, and those of leaves multiply the node's weights, into the Accumulator.
They are [] if no row is active.
*/

% The fixed point of weights, payoffs and factors. A field holds a product, and a few bits more.
pydt_inline:macro(point_bits, 45).
pydt_inline:macro(fixed_point(Number), round(Number*35184372088832.0)).    % 2^45

%!  compile_game(+Layout, +Game, -Program) is det.
%   Game is routed(Rows, Root, Gain). Its Root is a routed tree with values from 0 to 1, and Program
%   computes their Shapley values times Gain.
compile_game(Layout, routed(Rows, Root, Gain), program(Folded, RootWeights, Node, Accumulators)) :-
    count_path_attributes([edge(Rows, 1.0, Root)], [], 0, PathLength),
    Degree is PathLength - 1,
    list_quadrature_points(Degree, Points),
    pairs_keys(Points, Abscissas),
    maplist(compute_root_weight, Points, RootWeights),
    fold_bits(Layout, Rows, Folded),
    compile_node(Root, context(Layout, Rows, Abscissas, Gain), Node, Uses, []),
    keysort(Uses, Sorted),
    group_pairs_by_key(Sorted, Groups),
    maplist(share_accumulator, Groups, Accumulators).

% Max is the greater of Max0 and the most distinct attributes on a path through one of the edges,
% with the Names above it.
count_path_attributes([], _, Max, Max).
count_path_attributes([edge(_, _, Child)|Edges], Names0, Max0, Max) :-
    (   Child = test(Name, _, _, ChildEdges)
    ->  (   memberchk(Name, Names0) -> Names = Names0 ; Names = [Name|Names0] ),
        length(Names, Count),
        Max1 is max(Max0, Count),
        count_path_attributes(ChildEdges, Names, Max1, Max2)
    ;   Max2 = Max0
    ),
    count_path_attributes(Edges, Names0, Max2, Max).

% The division by 1 - t is common to all the terms, so it is done once.
compute_root_weight(Abscissa-Weight, Integer) :-
    Integer is fixed_point(Weight/(1 - Abscissa)).

share_accumulator(Name-Variables, Name-Accumulator) :-
    duplicate_term(sum(0), Accumulator),
    maplist(=(Accumulator), Variables).

% Emits Name-Accumulator for each test. Each edge is paired with its selector.
compile_node(test(Name, ActiveRows, PathCover, Edges), Context,
             node(Accumulator, Masks, Leaves, Children, Factors)) -->
    [Name-Accumulator],
    { Context = context(Layout, Rows, Abscissas, Gain),
      create_selector(Rows, ActiveRows, Active),
      list_edge_selectors(Edges, Rows, Pairs),
      compile_leaves(Pairs, Active-PathCover, Context, Leaves) },
    (   { Pairs = [First, Selector-Edge],
          Edges = [edge(_, _, test(_, _, _, _)), edge(_, _, test(_, _, _, _))] }
    ->  compile_children([First], Active-PathCover, Context, [Child]),
        compile_child(Selector-Edge, PathCover, Context, remainder, Sibling),
        { Children = [Child, Sibling] }
    ;   compile_children(Pairs, Active-PathCover, Context, Children)
    ),
    { (   Children == [] -> Factors = []
      ;   NegatedGain is -Gain,
          list_payoff_factors(Active, PathCover, NegatedGain, Abscissas, Factors)
      ),
      list_used_masks([Active-test|Pairs], Layout, Masks) }.

% A selector is `all`, `none`, or some(Rows, Mask), where a factor that uses Mask binds it.
create_selector(AllRows, Rows, Selector) :-
    (   Rows == 0 -> Selector = none
    ;   Rows == AllRows -> Selector = all
    ;   Selector = some(Rows, _)
    ).

list_edge_selectors([], _, []).
list_edge_selectors([Edge|Edges], AllRows, [Selector-Edge|Pairs]) :-
    Edge = edge(Rows, _, _),
    create_selector(AllRows, Rows, Selector),
    list_edge_selectors(Edges, AllRows, Pairs).

list_used_masks([], _, []).
list_used_masks([Selector-_|Pairs], Layout, Masks) :-
    (   Selector = some(Rows, Mask), nonvar(Mask)
    ->  fold_bits(Layout, Rows, Folded),
        Mask = mask(Folded, 0),
        Masks = [Mask|Tail]
    ;   Masks = Tail
    ),
    list_used_masks(Pairs, Layout, Tail).

compile_children([], _, _, []) --> [].
compile_children([Selector-Edge|Pairs], Active-PathCover, Context, Children) -->
    (   { is_leaf_edge(Edge) }
    ->  { Children = Tail }
    ;   { Edge = edge(_, Cover, _),
          Context = context(_, _, Abscissas, _),
          create_deviations(Active, [Selector-1.0], 0.0, Cover, Deviations),
          list_mixture_factors(Abscissas, PathCover, Cover, Deviations, WeightFactors),
          Children = [Child|Tail] },
        compile_child(Selector-Edge, PathCover, Context, WeightFactors, Child)
    ),
    compile_children(Pairs, Active-PathCover, Context, Tail).

compile_child(Selector-edge(_, Cover, Test), PathCover, Context, WeightFactors,
              child(WeightFactors, Node, Factors)) -->
    { Context = context(_, _, Abscissas, Gain),
      ChildCover is PathCover*Cover,
      list_payoff_factors(Selector, ChildCover, Gain, Abscissas, Factors) },
    compile_node(Test, Context, Node).

% Each factor is Gain/f in the rows of Selector.
list_payoff_factors(Selector, PathCover, Gain, Abscissas, Factors) :-
    (   Selector == none
    ->  Factors = []
    ;   list_reciprocals(Abscissas, Selector, PathCover, Gain, Factors)
    ).

list_reciprocals([], _, _, _, []).
list_reciprocals([T|Abscissas], Selector, PathCover, Gain, [Factor|Factors]) :-
    Integer is fixed_point(Gain/(T + (1 - T)*PathCover)),
    (   Selector = some(_, Mask)
    ->  Mask = mask(_, _),
        Factor = factor(0, [Mask-Integer])
    ;   Factor = factor(Integer, [])
    ),
    list_reciprocals(Abscissas, Selector, PathCover, Gain, Factors).

% Other children count as 0. Giving the last branch's value to all the active rows saves its mask.
compile_leaves(Pairs, Active-PathCover, context(_, _, Abscissas, Gain), Leaves) :-
    (   list_leaf_values(Pairs, Others, Default, Mean),
        ( Default > 0 ; member(_-Value, Others), Value > 0 )
    ->  create_deviations(Active, Others, Default, Mean, Deviations),
        list_mixture_factors(Abscissas, PathCover, Mean, Deviations, PayoffFactors),
        (   Active == none -> Factors = []
        ;   list_deviation_factors(Abscissas, PathCover, Gain, Deviations, Factors)
        ),
        Leaves = leaves(PayoffFactors, Factors)
    ;   Leaves = none
    ).

list_leaf_values([Selector-edge(_, Cover, Child)|Pairs], Values, LastValue, Mean) :-
    (   Child = value(Value) -> true ; Value = 0.0 ),
    (   Pairs == []
    ->  Values = [], LastValue = Value, Mean is Cover*Value
    ;   Values = [Selector-Value|Tail],
        list_leaf_values(Pairs, Tail, LastValue, LaterMean),
        Mean is Cover*Value + LaterMean
    ).

% An active row has the value of its Selector-Value in Pairs, or else Default, and any other row has
% the Mean. Deviations is Base-Steps. A row's deviation from Mean is Base, except that each
% step(Mask, From, To) changes it in the rows of Mask.
create_deviations(none, _, _, _, 0.0-[]).
create_deviations(all, Pairs, Default, Mean, Base-Steps) :-
    (   memberchk(all-Value, Pairs)
    ->  Base is Value - Mean,
        Steps = []
    ;   Base is Default - Mean,
        list_steps(Pairs, Mean, Base, Steps)
    ).
create_deviations(some(Rows, Mask), Pairs, Default, Mean, 0.0-Steps) :-
    list_steps([some(Rows, Mask)-Default], Mean, 0.0, ActiveSteps),
    From is Default - Mean,
    list_steps(Pairs, Mean, From, BranchSteps),
    append(ActiveSteps, BranchSteps, Steps).

list_steps([], _, _, []).
list_steps([Selector-Value|Pairs], Mean, From, Steps) :-
    To is Value - Mean,
    (   Selector = some(_, Mask), To =\= From
    ->  Mask = mask(_, _),
        Steps = [step(Mask, From, To)|Tail]
    ;   Steps = Tail
    ),
    list_steps(Pairs, Mean, From, Tail).

% The factor is Intercept + Slope*Deviation. Each row's integer is rounded as a whole, so that
% rounding cannot make it negative.
create_factor(Base-Steps, Intercept, Slope, factor(Constant, Terms)) :-
    Constant is fixed_point(Intercept + Slope*Base),
    (   Steps == [] -> Terms = [] ; list_terms(Steps, Intercept, Slope, Terms) ).

list_terms([], _, _, []).
list_terms([step(Mask, From, To)|Steps], Intercept, Slope, [Mask-Integer|Terms]) :-
    Integer is fixed_point(Intercept + Slope*To) - fixed_point(Intercept + Slope*From),
    list_terms(Steps, Intercept, Slope, Terms).

% Each factor is the row's expected value, where Mean is that under the covers.
list_mixture_factors([], _, _, _, []).
list_mixture_factors([T|Abscissas], PathCover, Mean, Deviations, [Factor|Factors]) :-
    Slope is T/(T + (1 - T)*PathCover),
    create_factor(Deviations, Mean, Slope, Factor),
    list_mixture_factors(Abscissas, PathCover, Mean, Deviations, Factors).

% At leaves, the term of the marginal contribution is proportional to the deviation from the mean.
list_deviation_factors([], _, _, _, []).
list_deviation_factors([T|Abscissas], PathCover, Gain, Deviations, [Factor|Factors]) :-
    Probability is T + (1 - T)*PathCover,
    Slope is Gain*(1 - T)*PathCover/(Probability*Probability),
    create_factor(Deviations, 0.0, Slope, Factor),
    list_deviation_factors(Abscissas, PathCover, Gain, Deviations, Factors).
