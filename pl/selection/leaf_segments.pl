:- module(pydt_leaf_segments, [list_segments/5]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/numeric_sample', [sum_row_weights/3]).
:- use_module('../data/table').
:- use_module('../model/leaf_conditions').
:- use_module('../model/leaf_ids').
:- use_module('../model/leaf_rows').
:- use_module('../model/model').
:- use_module('../model/row_filter').
:- use_module('../model/training_record').
:- use_module(target_rates).

/** <module> Segments: the rows, the rate and the lift of each leaf

A segment is a dict with these keys, whose values are `none` where they are undefined:

| leaf       | the id of the leaf (model/leaf_ids.pl)                                           |
| conditions | those that exactly its rows meet; for a rule, of the rows that no earlier one takes |
| rows       | the weight of its rows                                                           |
| share      | that as a fraction of all rows                                                   |
| predicted  | the rate (target_rates.pl) that the leaf predicts                                |
| rate       | the rate of its rows whose target is known                                       |
| lift       | the ratio of that to the rate of all such rows                                   |

The *source* of the rows is `training`, for the counts that the model stores, or data(Columns,
Table): Columns is as for predict_batch_outputs/4, and Table has the rows' weights and target.
*/

%!  list_segments(+Model, +Source, +Measure, +Outlines:list, -SegmentLists:list(list)) is det.
%   SegmentLists has the segments of each of these Outlines of Model, in order. Under the Measure
%   `none`, a leaf's rates are those of its own label.
list_segments(Model, Source, Measure, Outlines, SegmentLists) :-
    open_source(Source, Model, Counter, Overall),
    maplist(list_outline_segments(context(Model, Measure, Overall), Counter), Outlines,
            SegmentLists).

% Counter is for count_leaves/3, and Overall has the statistics of all the labelled rows.
open_source(training, Model, training, Overall) :-
    model_training_statistics(Model, Overall).
open_source(data(Columns, Table), Model, rows(Lookup, Rows, Weights-Labelled), Overall) :-
    model_schema(Model, Schema),
    column_lookup(Schema, Columns, Lookup),
    table_rows(Table, Rows),
    table_weights(Table, Weights),
    create_labelled_sample(Model, Table, Labelled),
    describe_rows(Labelled, Rows, Overall).

list_outline_segments(Context, Counter, Outline, Segments) :-
    Context = context(Model, _, _),
    model_schema(Model, Schema),
    create_id_outline(Outline, IdOutline),
    list_leaf_conditions(Schema, IdOutline, Paths),
    findall(Label, sub_node(leaf(Label, _, _, _), Outline), Labels),
    findall(Counts, count_leaves(Counter, IdOutline, Counts), [CountOf]),
    aggregate_all(sum(Weight), get_dict(_, CountOf, Weight-_), Total),
    maplist(create_segment(Context, CountOf-Total), Paths, Labels, Segments).

% CountOf maps a leaf's id to Weight-Statistics, of all its rows and of the labelled ones.
count_leaves(training, IdOutline, CountOf) :-
    findall(Id-(Weight-Statistics),
            ( sub_node(leaf(Id, Statistics, _, _), IdOutline),
              statistics_weight(Statistics, Weight) ),
            Pairs),
    dict_pairs(CountOf, counts, Pairs).
count_leaves(rows(Lookup, Rows, Data), IdOutline, CountOf) :-
    fold_leaf_rows(count_leaf_rows(Data), IdOutline, Lookup, Rows, Pairs, []),
    dict_pairs(CountOf, counts, Pairs).

count_leaf_rows(Weights-Labelled, leaf(Id, _, _, _), Rows, [Id-(Weight-Statistics)|Pairs], Pairs) :-
    sum_row_weights(Weights, Rows, Weight),
    describe_rows(Labelled, Rows, Statistics).

create_segment(context(Model, Measure0, Overall), CountOf-Total, Conditions-leaf(Id, _, Output, _),
               Label, Segment) :-
    (   get_dict(Id, CountOf, Weight-Statistics) -> true ; Weight-Statistics = 0-weight(0) ),
    describe_prediction(Model, Label-Output, Measure0, Measure, Predicted),
    compute_rate(Measure, Statistics, Rate),
    compute_rate(Measure, Overall, OverallRate),
    compute_ratio(Weight, Total, Share),
    compute_ratio(Rate, OverallRate, Lift),
    Segment = segment{leaf: Id, conditions: Conditions, rows: Weight, share: Share,
                      predicted: Predicted, rate: Rate, lift: Lift}.

% An ensemble's leaf predicts nothing by itself.
describe_prediction(Model, Label-Output, Measure0, Measure, Predicted) :-
    (   model_has(Model, ensemble)
    ->  Measure-Predicted = Measure0-none
    ;   Measure0 == mean
    ->  Measure-Predicted = mean-Label
    ;   (   Measure0 = class(Index) -> true
        ;   model_classes(Model, Classes), once(nth0(Index, Classes, Label))
        ),
        Measure = class(Index),
        nth0(Index, Output, Predicted)
    ).

% A ratio to a negative mean would rank the leaves backwards.
compute_ratio(Part, Whole, Ratio) :-
    (   number(Part), number(Whole), Whole > 0 -> Ratio is Part/float(Whole) ; Ratio = none ).
