:- module(pydt_tuning, [run_tuning_fits/4, plan_tuning_fits/3, evaluate_tuning_fit/5]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/table').
:- use_module('../model/model').
:- use_module('../tree/options').
:- use_module('../tree/parallel_fits').
:- use_module('../tree/pruning_path').
:- use_module(folds).
:- use_module(metrics).
:- use_module(predictions).
:- use_module(score_metrics).
:- use_module(score_table).
:- use_module(tuning_grid).
:- autoload('../policy/trees/constrained_tree', [constrain_path/5]).

/** <module> Hyperparameter tuning by cross-validation and cost-complexity pruning

Each configuration (tuning_grid.pl) is fitted to every fold's training rows, and to the whole table.
One fit serves every alpha, or strength of pruning (pruning_path.pl). The folds give the score for
an alpha, and the whole table gives its tree. tuning_selection.pl then selects one.

LearnTree is as for learn_pruning_path/5, and Options must be from add_task_option/3.
*/

:- meta_predicate
    run_tuning_fits(3, +, +, -),
    evaluate_tuning_fit(3, +, +, +, -).

tuning_fold_count(5).

%!  run_tuning_fits(:LearnTree, +Table, +Options:list, -Results:list) is det.
%   Results has that of evaluate_tuning_fit/5 for each fit. An option in Options is not tuned.
run_tuning_fits(LearnTree, Table, Options, Results) :-
    plan_tuning_fits(Table, Options, Fits),
    map_fits(evaluate_tuning_fit(LearnTree), Table, Options, Fits, Results).

%!  plan_tuning_fits(+Table, +Options:list, -Fits:list) is det.
%   Fits has fit(Metric, Configuration, Fold) for each tree to learn. The empty Fold 0 holds out no
%   rows. Metric is that of Options, or log_loss if no fold has the classes that AUC needs.
plan_tuning_fits(Table, Options, Fits) :-
    list_configurations(Table, Options, Configurations),
    tuning_fold_count(FoldCount),
    assign_folds(Table, FoldCount, 1, Folds0),
    (   Folds0 = [_] -> Folds = [] ; Folds = Folds0 ),
    learning_settings(Options, Settings),
    tuning_metric(Settings, Given),
    (   Given == auc, \+ ( member(Fold, Folds), has_defined_auc(Table, Settings, Fold) )
    ->  Metric = log_loss
    ;   Metric = Given
    ),
    findall(fit(Metric, Configuration, Fold),
            ( member(Fold, [0|Folds]), member(Configuration, Configurations) ),
            Fits).

has_defined_auc(Table, Settings, Fold) :-
    create_scorer(Table, Settings, auc, scorer(_, Scoring, _)),
    zero_vector(Scoring.classes, Output),
    create_score_table(Table, [Output-Fold], Scores),
    \+ compute_metric(auc, Scoring, Scores, none).

%!  evaluate_tuning_fit(:LearnTree, +Table, +Options:list, +Fit, -Result:pair) is det.
%   Learns the pruning path of Fit. Result is Configuration-scores(Weight, Scores), with the metric
%   of each step on the held-out rows of that Weight. If there are none, it is
%   Configuration-path(Metric, Path), or Configuration-rejected(Error) if the root cannot be forced.
evaluate_tuning_fit(LearnTree, Table, Options, fit(Metric, Configuration, Fold),
                    Configuration-Measurements) :-
    exclude_rows(Table, Fold, Training),
    append(Configuration, Options, AllOptions),
    compute_alphas(Table, Alphas),
    catch(learn_final_path(LearnTree, Training, AllOptions, Alphas, Path), Error,
          must_be_root_error(Error)),
    (   Fold == 0
    ->  (   var(Error) -> Measurements = path(Metric, Path) ; Measurements = rejected(Error) )
    ;   learning_settings(AllOptions, Settings),
        (   var(Error)
        ->  true
        ;   _{task: Task, linear_leaves: IsLinear} :< Settings,
            LeafOptions = [task(Task), linear_leaves(IsLinear), max_depth(0)],
            learn_pruning_path(LearnTree, Training, LeafOptions, Alphas, Path)
        ),
        create_scorer(Table, Settings, Metric, Scorer),
        table_subset(Table, Fold, HeldOut),
        foldl(score_step(Scorer, HeldOut), Path, Scores, none, _),
        table_weight(HeldOut, Weight),
        Measurements = scores(Weight, Scores)
    ).

% Under a policy, the trees are scored as they will be used.
learn_final_path(LearnTree, Table, Options, Alphas, Path) :-
    learn_pruning_path(LearnTree, Table, Options, Alphas, Path0),
    (   table_constraints(Table, _)
    ->  constrain_path(LearnTree, Table, Options, Path0, Path)
    ;   Path = Path0
    ).

% A forced root may give no split, or too many leaves, in only some configurations and folds.
must_be_root_error(Error) :-
    (   Error = error(domain_error(Name, _), _), memberchk(Name, [root, max_leaves])
    ->  true
    ;   throw(Error)
    ).

% After 0, Alphas rise by factors of sqrt(2) from a fraction of one row's loss to that of all of
% Table.
compute_alphas(Table, [0|Alphas]) :-
    table_weight(Table, Weight),
    table_schema(Table, Schema),
    schema_task(Schema, Task),
    compute_alpha_scale(Task, Table, RowLoss, FirstStep),
    LastStep is max(0, ceiling(2*log(Weight)/log(2))),
    findall(Alpha,
            ( between(FirstStep, LastStep, Step),
              Exact is RowLoss*2.0**(Step/2.0)/Weight,
              round_alpha(Exact, Alpha) ),
            Alphas).

% Alpha may be printed as an option, so it has two significant digits and no needless ".0".
round_alpha(Exact, Alpha) :-
    format(atom(Text), "~1e", [Exact]),
    atom_number(Text, Rounded),
    (   Rounded >= 10, Rounded < 1.0e15 -> Alpha is integer(Rounded) ; Alpha = Rounded ).

% A numeric row's loss is the variance. Its alphas start lower, since the noise may be far smaller.
compute_alpha_scale(classification, _, 1, -4).
compute_alpha_scale(regression, Table, Variance, -20) :-
    table_statistics(Table, moments(Weight, _, SquaredError)),
    Variance is SquaredError/Weight.

create_scorer(Table, Settings, Metric, scorer(Metric, Scoring, Estimation)) :-
    table_schema(Table, Schema),
    settings_estimation(Schema, Settings, Estimation),
    memberchk(costs(Costs), Estimation),
    (   Settings.positive = named(Class) -> Positive = [Class] ; Positive = [] ),
    create_scoring(Table, Costs, Positive, Scoring).

% Adjacent steps often have the same tree, so the Previous Tree-Score is reused.
score_step(scorer(Metric, Scoring, Estimation), HeldOut, step(_, _, Tree), Score, Previous,
           Tree-Score) :-
    (   Previous = Tree-PreviousScore
    ->  Score = PreviousScore
    ;   table_schema(HeldOut, Schema),
        create_model(Schema, tree(Tree), Estimation, [], Model),
        score_model(Model, HeldOut, Scores),
        compute_metric(Metric, Scoring, Scores, Score)
    ).
