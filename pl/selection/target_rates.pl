:- module(pydt_target_rates,
          [ select_rate_measure/3, compute_rate/3, create_labelled_sample/3, describe_rows/3,
            must_have_common_class/2
          ]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/option_parser').
:- use_module('../data/table').
:- use_module('../model/model').
:- use_module('../model/positive_class').
:- use_module('../model/training_record').
:- use_module('../tree/options').
:- use_module('../tree/recorded_options').

/** <module> The rate of a set of rows: the fraction that has one class, or the mean of the target

A *measure* is class(Index), with the Index from 0; `mean`; or `none`, if a classifier has no
positive class.
*/

%!  select_rate_measure(+Model, +Options:list, -Measure) is det.
%   Options may have positive(Class), which defaults as in Model's evaluation.
select_rate_measure(Model, Options, Measure) :-
    (   model_has(Model, regression)
    ->  (   memberchk(positive(_), Options) -> must_support(Model, classes, "positive") ; true ),
        Measure = mean
    ;   valid_model_options(Model, LearningOptions),
        append(Options, LearningOptions, AllOptions),
        findall(Term, memberchk(positive(Term), AllOptions), Positive),
        learning_option(positive, Type, _),
        maplist(must_be_option_value(positive, Type), Positive),
        model_schema(Model, Schema),
        schema_target(Schema, Target),
        model_class_weights(Model, Weights),
        find_positive_index(Target, Weights, Positive, Index),
        (   Index == none -> Measure = none ; Measure = class(Index) )
    ).

%!  compute_rate(+Measure, +Statistics, -Rate) is det.
%   Rate is `none` if the Statistics (model/statistics.pl) have no rows, or only their weight.
compute_rate(Measure, Statistics, Rate) :-
    (   statistics_weight(Statistics, Total), Total > 0,
        (   Measure = class(Index), is_list(Statistics)
        ->  nth0(Index, Statistics, Weight),
            Value is Weight/float(Total)
        ;   statistics_mean(Statistics, Value)
        )
    ->  Rate = Value
    ;   Rate = none
    ).

%!  create_labelled_sample(+Model, +Table, -Labelled) is det.
%   Labelled has the rows of Table whose target is not missing, for describe_rows/3.
create_labelled_sample(Model, Table, labelled(Schema, Rows, Sample)) :-
    table_schema(Table, Schema),
    table_target(Table, _, Column, _),
    table_rows(Table, AllRows),
    known_rows(Column, AllRows, Rows),
    (   Rows == 0
    ->  Sample = none
    ;   table_subset(Table, Rows, Subtable),
        (   model_has(Model, classes) -> must_have_common_class(Model, Subtable) ; true ),
        table_sample(Subtable, Sample)
    ).

%!  must_have_common_class(+Model, +Table) is det.
%   Some row of Table has a class of Model. The classes of Table start with those of Model.
must_have_common_class(Model, Table) :-
    model_classes(Model, Classes),
    length(Classes, ClassCount),
    (   table_classes(Table, [LowestIndex-_|_]), LowestIndex < ClassCount
    ->  true
    ;   abbreviate_list(Classes, ClassesText),
        throw_error(data, domain_error(classes, Classes),
                    "no row has any of the model's classes, which are: ~w", [ClassesText])
    ).

%!  describe_rows(+Labelled, +Rows, -Statistics) is det.
%   Statistics are those of the Rows that are in Labelled, or weight(0) if none is.
describe_rows(labelled(Schema, LabelledRows, Sample), Rows0, Statistics) :-
    bits_and(LabelledRows, Rows0, Rows),
    (   Rows == 0
    ->  Statistics = weight(0)
    ;   subsample(Sample, Rows, Subsample),
        describe_sample(Schema, Subsample, Statistics)
    ).
