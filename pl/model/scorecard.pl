:- module(pydt_scorecard, [model_scorecard/2, row_scorecard/3, list_row_conditions/3]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/schema').
:- use_module(combiner).
:- use_module(guard).
:- use_module(model).
:- use_module(output_variance).

/** <module> An additive model as a table of bins for each attribute

    scorecard(Base, Tables)
    table(Attribute, Bins)
    bin(Conditions, Statistics, Scores)

A row's scores are Base plus the Scores of its bin in each table. Conditions are all on Attribute:
is_missing or not_missing, a list of values, or one or two bounds, each perhaps in or_missing/1.
*/

%!  model_scorecard(+Model, -Scorecard) is det.
%   The tables are in descending order of importance.
%   @error domain_error(additive_model, _) unless each tree of Model tests one attribute.
model_scorecard(Model, scorecard(Base, Tables)) :-
    must_support(Model, additive, "a scorecard"),
    model_combiner(Model, Combiner),
    Combiner = sum(Intercepts, _, _),
    maplist(points_score(Combiner), Intercepts, Base),
    model_schema(Model, Schema),
    model_outlines(Model, Roots),
    maplist(create_table(Schema, Combiner), Roots, Keyed),
    sort(1, @>=, Keyed, Sorted),
    pairs_values(Sorted, Tables).

%!  row_scorecard(+Model, +Row:list(pair), -Scorecard) is det.
%   As model_scorecard/2, with only Row's bin in each table.
row_scorecard(Model, Row, scorecard(Base, RowTables)) :-
    model_scorecard(Model, scorecard(Base, Tables)),
    maplist(select_row_bin(Row), Tables, RowTables).

%!  list_row_conditions(+Model, +Row:list(pair), -Conditions:list(pair)) is det.
%   Row meets the Conditions, and every row that does has the same bins and the same guards.
list_row_conditions(Model, Row, Conditions) :-
    row_scorecard(Model, Row, scorecard(_, Tables)),
    findall(Condition, ( member(table(_, [bin(Bin, _, _)]), Tables), member(Condition, Bin) ),
            BinConditions),
    list_guard_conditions(Model, Row, GuardConditions),
    foldl(intersect_conditions, GuardConditions, BinConditions, Conditions).

select_row_bin(Row, table(Attribute, Bins), table(Attribute, [Bin])) :-
    Bin = bin(Conditions, _, _),
    once(( member(Bin, Bins), maplist(condition_holds(Row), Conditions) )).

create_table(Schema, Combiner, Root, Importance-table(Attribute, Bins)) :-
    Root = split(Name, _, _),
    schema_attribute(Schema, Name, Attribute),
    split_variances(Root, Pairs),
    aggregate_all(sum(float(Variance)), member(_-Variance, Pairs), Importance),
    phrase(node_bins(Root, Attribute-Combiner, []), Bins).

node_bins(leaf(_, Statistics, Points, _), _-Combiner, Conditions) -->
    { maplist(points_score(Combiner), Points, Scores),
      msort(Conditions, Sorted) },                  % so that above/1 precedes at_most/1
    [bin(Sorted, Statistics, Scores)].
node_bins(split(Name, _, Branches), Context, Conditions) -->
    foldl(branch_bins(Name, Context, Conditions), Branches).

branch_bins(Name, Attribute-Combiner, Conditions0, branch(Outcome0, _, Child)) -->
    { list_outcome(Attribute, Outcome0, Outcome),
      intersect_conditions(Name-Outcome, Conditions0, Conditions) },
    node_bins(Child, Attribute-Combiner, Conditions).
