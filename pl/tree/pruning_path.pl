:- module(pydt_pruning_path, [learn_pruning_path/5]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/table').
:- use_module('../model/node').
:- use_module('../criterion/criterion').
:- use_module(options).
:- use_module(size_pruning).
:- use_module(tree_learner).

/** <module> The trees for every strength of pruning, from one fit

    step(LeafCount, SizeOptions, CountTree)

A pruning path has a step for each alpha, which is the loss that a leaf must save, as a fraction of
the table's weight. Learning with SizeOptions added gives the same CountTree. They set `max_leaves`,
except for CART: there that option changes how the tree is grown, so they set `ccp_alpha`.
*/

:- meta_predicate learn_pruning_path(3, +, +, +, -).

% CART's least penalty for a leaf, in rows, over the square root of the table's weight. A lower one
% keeps thousands of leaves that fit the noise of a large table, and would take most of the time.
min_penalty_factor(0.01).

%!  learn_pruning_path(:LearnTree, +Table, +Options:list, +Alphas:list, -Path:list) is det.
%   Path has a step for each of the Alphas, which ascend from 0. If Options fix the size of a CART
%   tree, or its leaves are linear, Path has that one step instead. call(LearnTree, Table, Settings,
%   CountTree) learns one tree.
learn_pruning_path(LearnTree, Table, Options, Alphas, Path) :-
    learning_settings(Options, Settings),
    table_schema(Table, Schema),
    (   Settings.binary == false
    ->  call(LearnTree, Table, Settings.put(max_leaves, none), Tree),
        list_size_steps(Schema, Settings, Alphas, Tree, Path)
    ;   _{prune: true, ccp_alpha: none, linear_leaves: false} :< Settings
    ->  raise_low_alphas(Table, Settings, Alphas, [MinAlpha|Others]),
        learning_settings([ccp_alpha(MinAlpha)|Options], Largest),
        call(LearnTree, Table, Largest.put(collapse, false), Tree),
        foldl(create_alpha_step(Schema, Largest), [MinAlpha|Others], Path, Tree-none, _)
    ;   call(LearnTree, Table, Settings, Tree),
        count_reached_leaves(Tree, LeafCount),
        Path = [step(LeafCount, [], Tree)]
    ).

% Unless max_leaves limits growth, a classifier's alphas below the minimum become the next one.
raise_low_alphas(Table, Settings, Alphas0, Alphas) :-
    (   _{max_leaves: none, task: classification} :< Settings
    ->  table_sample(Table, Sample),
        sample_weight(Sample, Weight),
        min_penalty_factor(Factor),
        partition(>(Factor/sqrt(Weight)), Alphas0, Low, [MinAlpha|High]),
        findall(MinAlpha, member(_, Low), Raised),
        append(Raised, [MinAlpha|High], Alphas)
    ;   Alphas = Alphas0
    ).

% The prunings are nested, so each starts from the Previous one, as it was ahead of `collapse`.
create_alpha_step(Schema, Settings0, Alpha, Step, Previous-PreviousStep, Pruned-Step) :-
    (   PreviousStep = step(_, [ccp_alpha(Alpha)], _)
    ->  Pruned-Step = Previous-PreviousStep
    ;   put_dict(ccp_alpha, Settings0, Alpha, Settings),
        simplify_tree(Schema, Settings.put(collapse, false), Previous, Pruned),
        (   get_dict(collapse, Settings, true)
        ->  simplify_tree(Schema, Settings, Pruned, Tree)
        ;   Tree = Pruned
        ),
        count_reached_leaves(Tree, LeafCount),
        Step = step(LeafCount, [ccp_alpha(Alpha)], Tree)
    ).

list_size_steps(Schema, Settings, [_Zero|Alphas], Tree, Path) :-
    pareto_front(Schema, Tree, Settings, Front),
    node_weight(Tree, Weight),
    (   is_pruned_by_impurity(Settings)
    ->  gain_scale(Settings.criterion, Weight, Scale)
    ;   Scale = Weight
    ),
    maplist(select_subtree(Front, Scale), Alphas, Subtrees),
    last(Front, Largest),
    foldl(create_size_step(Schema, Settings), [Largest|Subtrees], Path, none, _).

% Best minimises Cost + Alpha*Scale*LeafCount over the Pareto front. The smaller subtree wins a tie.
select_subtree([Smallest|Subtrees], Scale, Alpha, Best) :-
    Penalty is Alpha*Scale,
    foldl(select_lower_cost(Penalty), Subtrees, Smallest, Best).

select_lower_cost(Penalty, Larger, Smaller, Best) :-
    pruned_subtree_size(Larger, Size),
    pruned_subtree_cost(Larger, Cost),
    pruned_subtree_size(Smaller, Size0),
    pruned_subtree_cost(Smaller, Cost0),
    (   Cost0 - Cost > Penalty*(Size - Size0) -> Best = Larger ; Best = Smaller ).

% Adjacent alphas often select the same subtree, and then share the Previous step.
create_size_step(Schema, Settings, Subtree, Step, Previous, Step) :-
    pruned_subtree_size(Subtree, LeafCount),
    (   Previous = step(LeafCount, _, _)
    ->  Step = Previous
    ;   pruned_subtree_tree(Schema, Settings, Subtree, Tree),
        (   is_unpruned(Subtree) -> Options = [] ; Options = [max_leaves(LeafCount)] ),
        Step = step(LeafCount, Options, Tree)
    ).
