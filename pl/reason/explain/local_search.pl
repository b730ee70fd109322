:- module(pydt_local_search, [list_moves/4, search_locally/3]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../../data/bitset').
:- use_module('../../data/column').
:- use_module('../../data/schema').
:- use_module('../../model/model').
:- use_module('../../model/predict').
:- use_module('../../model/row_filter', [union_by_key/2]).
:- use_module('../../model/row_outputs').
:- use_module(change_cost).
:- use_module(counterfactual_target).

/** <module> A quick counterfactual for an ensemble, by local search

A *move* gives one attribute another value: move(Name, set(Cost, Value)), or move(Name, restore) for
its original one. Each step predicts the result of every move as one batch. It takes the cheapest
result that meets the target or, until there is one, the result with the highest margin. The search
proves nothing, but its solution bounds the exact one.
*/

max_moves_per_attribute(48).

%!  list_moves(+Problem, +Start, +Thresholds:list(pair), -Groups:list(pair)) is det.
%   Groups has Attribute-Moves for each tested attribute, with moves that the state Start allows.
%   Problem and states are as in change_cost.pl, and Thresholds is from model_thresholds/2.
list_moves(Problem, Start, Thresholds, Groups) :-
    Problem = problem(Model, _, _, _),
    model_schema(Model, Schema),
    maplist(list_attribute_moves(Problem, Start, Schema), Thresholds, Groups).

% A move goes to the nearest value of a cell, in which no condition of the model varies.
list_attribute_moves(Problem, Start, Schema, Name-Thresholds,
                     Attribute-[move(Name, restore)|Moves]) :-
    schema_attribute(Schema, Name, Attribute),
    (   attribute_values(Attribute, Values)
    ->  findall([Name-equal(Value)], member(Value, Values), Cells)
    ;   list_numeric_cells(Thresholds, Name-known, Cells)
    ),
    sample_evenly(Cells, Sampled),
    findall(Move,
            ( member(Conditions, Sampled),
              foldl(restrict_state(Problem, any), Conditions, Start, State),
              list_state_moves(Problem, State, [Move]) ),
            Moves).

list_state_moves(Problem, State, Moves) :-
    State = state(_, _, ChangeCosts),
    list_state_changes(Problem, State, Changes),
    findall(move(Name, set(Cost, Value)),
            ( member(Name-Value, Changes), memberchk(Name-Cost, ChangeCosts) ),
            Moves).

list_numeric_cells([], Lower, [[Lower]]).
list_numeric_cells([Threshold|Thresholds], Name-Lower, [[Name-Lower, Upper]|Cells]) :-
    Upper = Name-at_most(Threshold),
    list_numeric_cells(Thresholds, Name-above(Threshold), Cells).

% Sampled has at most max_moves_per_attribute/1 of the Items, including the first and the last.
sample_evenly(Items, Sampled) :-
    length(Items, Count),
    max_moves_per_attribute(MaxCount),
    (   Count =< MaxCount
    ->  Sampled = Items
    ;   findall(Item,
                ( between(1, MaxCount, Number),
                  Index is (Number - 1)*(Count - 1) // (MaxCount - 1),
                  nth0(Index, Items, Item) ),
                Sampled)
    ).

%!  search_locally(+Problem, +Groups:list(pair), +State) is det.
%   Records each cheaper solution of Problem that moves of Groups reach from the least change of
%   State.
search_locally(Problem, Groups, State) :-
    list_state_moves(Problem, State, Applied),
    (   Groups == [] -> true ; take_steps(Problem, Groups, Applied, -1.0Inf) ).

% Applied0 has the moves so far, at most one for each attribute. A step must exceed Margin0.
take_steps(Problem, Groups, Applied0, Margin0) :-
    predict_moves(Problem, Groups, Applied0, Predictions),
    (   select_step(Problem, Predictions, Applied0-Margin0, Applied-Margin)
    ->  take_steps(Problem, Groups, Applied, Margin)
    ;   true
    ).

select_step(Problem, Predictions, Applied0-Margin0, Applied-Margin) :-
    Problem = problem(Model, Target, _, _),
    findall(Cost-Moves,
            ( member(Output-Move, Predictions),
              decide_label(Model, Output, Label),
              meets_target(Target, Label),
              add_move(Move, Applied0, Moves),
              sum_move_costs(Moves, Cost),
              is_cheaper(Cost, Problem) ),
            Solutions),
    (   min_member(LeastCost-Applied, Solutions)
    ->  list_move_changes(Applied, Changes),
        record_solution(Problem, LeastCost, Changes),
        Margin = Margin0
    ;   \+ best_solution(Problem, _, _),
        aggregate_all(max(MoveMargin, Move),
                      ( member(Output-Move, Predictions),
                        compute_target_margin(Model, Target, Output, MoveMargin) ),
                      max(Margin, BestMove)),
        Margin > Margin0,
        add_move(BestMove, Applied0, Applied)
    ).

add_move(move(Name, Action), Moves0, Moves) :-
    exclude(subsumes_term(move(Name, _)), Moves0, Others),
    (   Action == restore -> Moves = Others ; Moves = [move(Name, Action)|Others] ).

sum_move_costs(Moves, Total) :-
    findall(Name-Cost, member(move(Name, set(Cost, _)), Moves), Pairs),
    sum_change_costs(Pairs, Total).

list_move_changes(Moves, Changes) :-
    findall(Name-Value, member(move(Name, set(_, Value)), Moves), Changes).

% Predictions has Output-Move for each move of Groups, when it follows the Applied moves.
predict_moves(problem(Model, _, Values, _), Groups, Applied, Predictions) :-
    pairs_values(Groups, MoveLists),
    append(MoveLists, Moves),
    length(Moves, RowCount),
    model_schema(Model, Schema),
    foldl(create_move_column(batch(Schema, Values, Applied, RowCount)), Groups, Columns, 0, _),
    all_bits(RowCount, Rows),
    predict_row_outputs(Model, Columns, Rows, Outputs),
    pairs_keys_values(Predictions, Outputs, Moves).

% The batch has a row for each move. Column has the values of the Moves in their rows, from
% FirstRow, and the attribute's current value in all others; so it is built without visiting those.
create_move_column(batch(Schema, Values, Applied, RowCount), Attribute-Moves, Column, FirstRow,
                   NextRow) :-
    attribute_name(Attribute, Name),
    length(Moves, MoveCount),
    NextRow is FirstRow + MoveCount,
    OtherRows is (1 << RowCount) - (1 << NextRow) + (1 << FirstRow) - 1,
    (   memberchk(move(Name, Current), Applied) -> true ; Current = restore ),
    findall(Value-Rows,
            ( (   Action-Mask = Current-OtherRows
              ;   nth0(Offset, Moves, move(_, Action)), Mask is 1 << (FirstRow + Offset)
              ),
              ( Action = set(_, Value) -> true ; get_dict(Name, Values, Value) ),
              integer_bits(RowCount, Mask, Rows) ),
            Pairs),
    attribute_index(Schema, Name, Index),
    encode_value_groups(Index-Attribute, RowCount, Pairs, Column).

% Column has each Value in its Rows, for the Value-Rows Pairs, and a missing value in other rows.
encode_value_groups(Index-Attribute, RowCount, Pairs, Column) :-
    union_by_key(Pairs, Groups),
    pairs_keys_values(Groups, RowValues, Subsets),
    (   attribute_values(Attribute, Values) -> true ; Values = RowValues ),
    value_codes(Values, CodeOf),
    maplist(value_code(CodeOf), RowValues, RowCodes),
    pairs_keys_values(CodeGroups, RowCodes, Subsets),
    groups_codes(CodeGroups, Codes),
    foldl(bits_or, Subsets, 0, Known),
    (   attribute_values(Attribute, _)
    ->  length(Values, ValueCount),
        all_bits(RowCount, Rows),
        nominal_column(Index, Rows, Known-Codes, ValueCount, Column)
    ;   compound_name_arguments(ByRank, values, Values),
        numeric_column(Index, Known-Codes, listed(ByRank), 0-0, Column)
    ).
