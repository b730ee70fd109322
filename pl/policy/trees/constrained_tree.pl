:- module(pydt_constrained_tree, [must_be_enforceable/2, constrain_tree/5, constrain_path/5]).
:- set_module(base(pydt_prelude)).
:- use_module('../../data/table').
:- use_module('../../model/node').
:- use_module('../../tree/options').
:- use_module('../directions', [throw_unsupported/3]).
:- use_module('../fixed_outputs').
:- use_module(tree_guards).
:- autoload('../../tree/size_pruning', [prune_to_size/4]).
:- autoload(monotone_tree, [enforce_directions/4]).

/** <module> The step that makes a grown and pruned tree obey a policy */

:- meta_predicate constrain_tree(3, +, +, +, -), constrain_path(3, +, +, +, -).

%!  must_be_enforceable(+Table, +Options:list) is det.
%   Throws if the Options ask for a tree that cannot obey the constraints of Table.
must_be_enforceable(Table, Options) :-
    table_constraints(Table, Constraints),
    (   memberchk(linear_leaves(true), Options),
        get_dict(directions, Constraints, [direction(_, _, Number)|_])
    ->  memberchk(Number-goal(Term, _, _), Constraints.goals),
        throw_unsupported([Term], "the equations of neighbouring linear leaves need not meet; \c
                                   remove linear_leaves, or use algorithm=boosting", [])
    ;   memberchk(root(Name), Options), memberchk(Name, Constraints.ignored)
    ->  throw_unsupported([ignores(Name)], "root=~q would test that column; remove it", [Name])
    ;   true
    ).

%!  constrain_tree(:LearnTree, +Table, +Settings:dict, +CountTree, -FixedTree) is det.
%   FixedTree obeys the constraints of Table, and has at most any `max_leaves`. CountTree is from
%   call(LearnTree, Table, Settings, CountTree), and is made smaller if the policy adds leaves.
%   @error domain_error(max_leaves, MaxLeaves) if the policy needs more leaves.
constrain_tree(LearnTree, Table, Settings, Tree0, Tree) :-
    apply_constraints(Table, Settings, Tree0, Constrained),
    get_dict(max_leaves, Settings, MaxLeaves),
    count_reached_leaves(Constrained, Size),
    (   ( MaxLeaves == none ; Size =< MaxLeaves )
    ->  Tree = Constrained
    ;   count_reached_leaves(Tree0, Size0),
        Shrink = shrink_tree(LearnTree, Table, Tree0),
        search_leaf_budget(0, Size0, Shrink, Table-Settings, too_large(Size), Result),
        (   Result = fits(Tree)
        ->  true
        ;   Result = too_large(MinSize),
            throw_error(option, domain_error(max_leaves, MaxLeaves),
                        "max_leaves must be at least ~d for a tree under this policy", [MinSize])
        )
    ).

%!  constrain_path(:LearnTree, +Table, +Options:list, +Path0:list, -Path:list) is det.
%   Applies constrain_tree/5 to each step of a pruning path (pruning_path.pl) for these Options.
constrain_path(LearnTree, Table, Options, Path0, Path) :-
    foldl(constrain_step(LearnTree, Table, Options), Path0, Path, none, _).

% Adjacent steps are often equal. A step's max_leaves grows by the leaves that the policy adds.
constrain_step(LearnTree, Table, Options, Step0, Step, Previous, Step0-Step) :-
    (   Previous = Step0-PreviousStep
    ->  Step = PreviousStep
    ;   Step0 = step(_, SizeOptions0, Tree0),
        (   SizeOptions0 = [max_leaves(_)] -> AllOptions = Options
        ;   append(SizeOptions0, Options, AllOptions)
        ),
        learning_settings(AllOptions, Settings),
        constrain_tree(LearnTree, Table, Settings, Tree0, Tree),
        count_reached_leaves(Tree, Size),
        (   SizeOptions0 = [max_leaves(MaxLeaves0)]
        ->  MaxLeaves is max(MaxLeaves0, Size),
            SizeOptions = [max_leaves(MaxLeaves)]
        ;   SizeOptions = SizeOptions0
        ),
        Step = step(Size, SizeOptions, Tree)
    ).

apply_constraints(Table, Settings, Tree0, Tree) :-
    table_constraints(Table, Constraints),
    (   get_dict(directions, Constraints, [])
    ->  table_schema(Table, Schema),
        create_estimator(Schema, Settings, Estimator),
        fix_outputs(Estimator, Tree0, Fixed)
    ;   enforce_directions(Table, Settings, Tree0, Fixed)
    ),
    guard_tree(Table, Settings, Fixed, Tree).

% Bisects for the most leaves, between Low and High exclusive, that a tree can have before it is
% constrained. Result is fits(FixedTree), or else too_large(Size) for the smallest that was tried.
search_leaf_budget(Low, High, Shrink, Table-Settings, Result0, Result) :-
    Budget is (Low + High) // 2,
    (   Budget =:= Low
    ->  Result = Result0
    ;   call(Shrink, Settings.put(_{max_leaves: Budget, observer: none}), Smaller)
    ->  apply_constraints(Table, Settings, Smaller, Tree),
        count_reached_leaves(Tree, Size),
        (   Size =< Settings.max_leaves
        ->  search_leaf_budget(Budget, High, Shrink, Table-Settings, fits(Tree), Result)
        ;   (   Result0 = too_large(MinSize), Size < MinSize -> Result1 = too_large(Size)
            ;   Result1 = Result0
            ),
            search_leaf_budget(Low, Budget, Shrink, Table-Settings, Result1, Result)
        )
    ;   search_leaf_budget(Budget, High, Shrink, Table-Settings, Result0, Result)
    ).

% Fails if a forced root needs more than `max_leaves`. Regression trees have no pruning to a size.
shrink_tree(LearnTree, Table, Tree0, Settings, Tree) :-
    table_schema(Table, Schema),
    (   schema_task(Schema, regression)
    ->  Shrink = call(LearnTree, Table, Settings, Tree)
    ;   Shrink = prune_to_size(Schema, Settings, Tree0, Tree)
    ),
    catch(Shrink, error(domain_error(max_leaves, _), _), fail).
