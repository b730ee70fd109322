:- module(pydt_validated_pruning, [score_pruning_path/4, select_alpha/4]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module(library(heaps)).
:- use_module('../data/numeric_sample').
:- use_module('../data/sample').
:- use_module('../tree/column_splitter', [partition_sample/4, restrict_state/4]).

/** <module> The strength of cost-complexity pruning that does best on held-out rows

As `ccp_alpha` falls, a tree regains its splits in *steps*. Each is a connected set of splits:

    step(Alpha, SplitCount, Gain, Saving)

Gain is the squared error that they remove from the training rows, as a fraction of the training
weight, and Alpha is Gain/SplitCount. Saving is what they remove from the held-out rows.

The folds' steps give the held-out error at each point of a geometric grid of alphas. That curve is
noisy, and flat near its minimum. So it is smoothed, and each step is charged a small part of the
saving that its gain promises. Unlike a standard error, that charge has the scale of the step, so a
noisy region of the table does not prune a precise one.
*/

pydt_inline:macro(points_per_octave, 4).
pydt_inline:macro(smoothing_radius, 6).     % grid points, of a triangular kernel
pydt_inline:macro(charged_fraction, 0.05).
pydt_inline:macro(min_error_fraction, 1.0e-12).     % of the root's error; less is rounding

%!  score_pruning_path(+TrainingNode, +HeldOut, +Columns:list, -Path) is det.
%   Path is path(Weight, RootError, Steps) for the tree of TrainingNode on the numeric sample
%   HeldOut, of this Weight.
score_pruning_path(Root, HeldOut, Columns, path(Weight, Error, Steps)) :-
    Root = training_node(statistics(_, TrainingWeight, _), _, _, _),
    score_subtree(Root, HeldOut-Columns, TrainingWeight, _, Error, Heap),
    heap_to_list(Heap, Pairs),
    pairs_values(Pairs, Steps),
    sample_weight(HeldOut, Weight).

% Error is that of the node as a leaf, on the held-out rows, which may be `none`. Heap has the steps
% of its subtree. The node's own step absorbs those that would otherwise come before it.
score_subtree(training_node(statistics(_, Weight, Sums), _, _, Shape), HeldOut, TrainingWeight,
              Weight-Mean, Error, Heap) :-
    sums_moments(Weight, Sums, moments(_, Mean, _)),
    compute_held_out_error(HeldOut, Mean, Error),
    (   Shape = split(Test, [Key1-Subtree1, Key2-Subtree2])
    ->  partition_held_out(HeldOut, Test, Parts),
        maplist(get_part(Parts), [Key1, Key2], [Part1, Part2]),
        score_subtree(Subtree1, Part1, TrainingWeight, Weight1-Mean1, Error1, Heap1),
        score_subtree(Subtree2, Part2, TrainingWeight, Weight2-Mean2, Error2, Heap2),
        Gain is (Mean1 - Mean2)**2*(Weight1/Weight)*(Weight2/TrainingWeight),
        Saving is Error - Error1 - Error2,
        merge_heaps(Heap1, Heap2, Merged),
        absorb_steps(step(Gain, 1, Gain, Saving), Merged, Heap)
    ;   empty_heap(Heap)
    ).

compute_held_out_error(none, _, 0.0).
compute_held_out_error(Sample-_, Prediction, Error) :-
    sample_moments(Sample, moments(Weight, HeldOutMean, SquaredError)),
    Error is SquaredError + Weight*(HeldOutMean - Prediction)**2.

partition_held_out(none, _, []).
partition_held_out(Sample0-Columns0, Test, Parts) :-
    restrict_state(Sample0, Columns0, Sample, Columns),
    partition_sample(Test, Sample, Columns, Parts).

get_part(Parts, Key, Part) :-
    (   memberchk(branch(Key, Sample, Columns), Parts) -> Part = Sample-Columns ; Part = none ).

absorb_steps(Step, Heap0, Heap) :-
    Step = step(Alpha0, Count0, Gain0, Saving0),
    (   get_from_heap(Heap0, _, step(NextAlpha, NextCount, NextGain, NextSaving), Heap1),
        NextAlpha >= Alpha0
    ->  Count is Count0 + NextCount,
        Gain is Gain0 + NextGain,
        Saving is Saving0 + NextSaving,
        Alpha is Gain/Count,
        absorb_steps(step(Alpha, Count, Gain, Saving), Heap1, Heap)
    ;   Priority is -Alpha0,
        add_to_heap(Heap0, Priority, Step, Heap)
    ).

%!  select_alpha(+Paths:list, +Variance:float, -Alpha:float, -Rmse:float) is det.
%   Alpha is the `ccp_alpha` for a target of this positive Variance, given the Paths of one or more
%   folds, and is Variance if no split is worth keeping. Rmse is their held-out error at Alpha.
select_alpha(Paths, Variance, Alpha, Rmse) :-
    foldl(add_path, Paths, path(0, 0.0, []), path(Weight, RootError, Steps0)),
    sort(1, @>=, Steps0, Steps),
    length(Paths, FoldCount),
    list_grid_points(Steps, Variance, 0, RootError, 0.0, Points),
    Charge is charged_fraction*Weight/FoldCount,
    findall(Cost, ( member(point(_, Error, Gain), Points), Cost is Error + Charge*Gain ), Costs),
    compound_name_arguments(Curve, curve, Costs),
    findall(Score-Point, ( nth1(Index, Points, Point), smooth_curve(Curve, Index, Score) ), Scored),
    keysort(Scored, Sorted),
    group_pairs_by_key(Sorted, [_-Tied|_]),
    select_tied_point(Tied, Variance, point(Alpha, BestError, _)),
    (   BestError > RootError*min_error_fraction -> Rmse is sqrt(BestError/Weight) ; Rmse = 0.0 ).

% The middle of a flat range is the safest for a tree on other rows, unless it has only the root.
select_tied_point(Points, Variance, Point) :-
    (   Points = [First|_], First = point(Alpha, _, _), Alpha =:= Variance
    ->  Point = First
    ;   length(Points, Count),
        Index is Count // 2,
        nth0(Index, Points, Point)
    ).

add_path(path(Weight1, Error1, Steps1), path(Weight0, Error0, Steps0),
         path(Weight, Error, Steps)) :-
    Weight is Weight0 + Weight1,
    Error is Error0 + Error1,
    append(Steps1, Steps0, Steps).

% Each point is point(Alpha, Error, Gain), summed over the folds. The alphas descend from the
% variance, which prunes every split, to a little below that of the last step with any gain.
list_grid_points(Steps0, Variance, Index, Error0, Gain0, [point(Alpha, Error, Gain)|Points]) :-
    Alpha is Variance*2**(-Index/float(points_per_octave)),
    take_steps(Steps0, Alpha, Steps, Error0, Error, Gain0, Gain),
    (   Steps = [step(NextAlpha, _, _, _)|_], NextAlpha > 0
    ->  Next is Index + 1,
        list_grid_points(Steps, Variance, Next, Error, Gain, Points)
    ;   findall(point(Lower, Error, Gain),
                ( Radius is smoothing_radius,
                  between(1, Radius, Offset),
                  Lower is Alpha*2**(-Offset/float(points_per_octave)) ),
                Points)
    ).

take_steps(Steps0, Alpha, Steps, Error0, Error, Gain0, Gain) :-
    (   Steps0 = [step(StepAlpha, _, Added, Saving)|Tail], StepAlpha > Alpha
    ->  Error1 is Error0 - Saving,
        Gain1 is Gain0 + Added,
        take_steps(Tail, Alpha, Steps, Error1, Error, Gain1, Gain)
    ;   Steps-Error-Gain = Steps0-Error0-Gain0
    ).

% A weighted mean of the points of Curve around Index. Its ends extend without limit.
smooth_curve(Curve, Index, Mean) :-
    functor(Curve, _, Length),
    Radius is smoothing_radius,
    Lowest is -Radius,
    aggregate_all(sum(Term),
                  ( between(Lowest, Radius, Offset),
                    Neighbour is max(1, min(Length, Index + Offset)),
                    arg(Neighbour, Curve, Value),
                    Term is Value*(Radius + 1 - abs(Offset)) ),
                  Sum),
    Mean is Sum/(Radius + 1)**2.
