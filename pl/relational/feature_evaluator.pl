:- module(pydt_feature_evaluator,
          [ evaluate_goal_features/5, evaluate_column_features/4, evaluate_join_features/4,
            evaluate_example/5, evaluate_examples/4
          ]).
:- set_module(base(pydt_prelude)).
:- use_module(library(solution_sequences), [distinct/2, limit/2]).
:- use_module('../data/bitset').
:- use_module('../data/schema').
:- use_module('../data/value').
:- use_module('../model/instance').
:- use_module('../model/model').
:- use_module(feature_validation).
:- use_module(logic/aleph).
:- use_module(logic/derived_columns).
:- use_module(logic/background).
:- use_module(logic/prover).
:- use_module(logic/goal_text).
:- use_module(tables/nested_example).
:- use_module(tables/relation).

/** <module> Computing a model's derived features for new examples

Background is file(File), module(Module) if it is already loaded, or `none`. The form of an example
depends on the model's feature source:

  - goals: fact(Fact);
  - background: inputs(Row, Inputs). Both have Name-EncodedValue, but Inputs may have categories
    that training never saw, since the background may know them;
  - tables: nested(Row, ChildTables), as in nested_example.pl.
*/

:- meta_predicate with_evaluator(+, +, -, 0).

% Calls Goal once, with the features of Model validated and Background loaded as Program.
with_evaluator(Model, Background, evaluator(Schema, Source, Program, Features), Goal) :-
    validated_features(Model, Source, Features),
    model_schema(Model, Schema),
    (   Source = tables(_)
    ->  (   Background == none
        ->  once(Goal)
        ;   throw_error(option, domain_error(background, Background),
                        "background cannot be given: this model was learned from related tables",
                        [])
        )
    ;   Background = file(File)
    ->  with_background(File, Program, ( must_define_features(Program, Features), Goal ))
    ;   Background = module(Module)
    ->  Program = program(Module, Module, []),
        must_define_features(Program, Features),
        once(Goal)
    ;   throw_error(option, existence_error(option, background),
                    "background must be given: this model's tests are goals, and a model holds no \c
                     code. Name the Prolog file that defines them", [])
    ).

%!  evaluate_goal_features(+Model, +Background, +Examples, -Texts:list, -BitSets:list) is det.
%   Examples is aleph(File), file(File) or texts(List), and Texts has each of its facts. BitSets has
%   an integer for each derived feature of Model, with a bit for each fact that it covers.
evaluate_goal_features(Model, Background, Examples, Texts, BitSets) :-
    with_evaluator(Model, Background, evaluator(_, goals(Head), Program, Features),
                   ( read_facts(Examples, Program, Facts),
                     maplist(must_match_head(Head), Facts),
                     maplist(compute_covered_bits(Program, Head, Facts), Features, BitSets) )),
    maplist(goal_text, Facts, Texts).

read_facts(texts(Texts), Program, Facts) :-
    maplist(parse_example(Program), Texts, Facts).
read_facts(file(File), Program, Facts) :-
    read_example_file(Program, File, Examples),
    pairs_keys(Examples, Facts).
read_facts(aleph(File), Program, Facts) :-
    read_aleph_examples(Program, File, Examples),
    findall(Fact, member(_-(Fact-_), Examples), Facts).

must_match_head(NamedHead, Fact) :-
    bind_named_vars(NamedHead, Head, _),
    (   ground(Fact), subsumes_term(Head, Fact)
    ->  true
    ;   goal_text(NamedHead, Text),
        throw_error(data, domain_error(example, Fact),
                    "an example for this model must be a ground fact of the form ~w, not ~W",
                    [Text, Fact, [quoted(true), max_depth(8)]])
    ).

compute_covered_bits(program(Module, _, _), Head, Facts, _-Query, BitSet) :-
    compile_query(Module, Head-Query, Fact-Goal),
    findall(Flag, ( member(Fact, Facts), ( Goal -> Flag = 1 ; Flag = 0 ) ), Flags),
    flags_bits(Flags, Bits),
    bits_integer(Bits, BitSet).

%!  evaluate_column_features(+Model, +Background, +Rows:list, -Columns:list(list)) is det.
%   Columns has, for each derived feature of Model, its value for each of Rows, which are lists of
%   inputs. A missing value is unbound.
evaluate_column_features(Model, Background, Rows, Columns) :-
    with_evaluator(Model, Background, evaluator(Schema, background, Program, Features),
                   maplist(compute_column(Schema, Program, Rows), Features, Columns)).

compute_column(Schema, program(Module, _, _), Rows, _-Query, Values) :-
    input_attributes(Schema, Query, Attributes),
    compile_column_query(Module, Query, Inputs, Goal-Value),
    findall(Value,
            ( member(Row, Rows), ignore(( maplist(decode_input(Row), Attributes, Inputs), Goal )) ),
            Values).

input_attributes(Schema, Query, Attributes) :-
    query_inputs(Query, Names),
    maplist(schema_attribute(Schema), Names, Attributes).

decode_input(Row, Attribute, Term) :-
    attribute_name(Attribute, Name),
    memberchk(Name-Encoded, Row),
    decode_attribute_value(Attribute, Encoded, Term).

%!  evaluate_join_features(+Model, +RowCount, +EncodedRelations:list, -BitSets:list) is det.
%   BitSets has an integer for each derived feature of Model, with a bit for each example it covers.
evaluate_join_features(Model, RowCount, EncodedRelations, BitSets) :-
    validated_features(Model, _, Features),
    pairs_values(Features, Queries),
    maplist(create_relation(RowCount), EncodedRelations, Relations),
    maplist(find_covered_examples(Relations), Queries, BitSets).

%!  evaluate_example(+Model, +Background, +Input, -Row:list(pair), -Witnesses:list(pair)) is det.
%   Input is an example, text(Text) for a fact, or instance(Instance) as it is written at the REPL.
%   Row, for predict.pl, has its columns and derived features. Witnesses has Name-Solutions for each
%   derived feature, and a solution has Name-Text for the bindings that gave the feature its value.
evaluate_example(Model, Background, Input, Row, Witnesses) :-
    with_evaluator(Model, Background, Evaluator, derive_row(Evaluator, Input, Row, Witnesses)).

%!  evaluate_examples(+Model, +Background, +Inputs:list, -Rows:list) is det.
%   As evaluate_example/5 for each of the Inputs, with Background loaded once.
evaluate_examples(Model, Background, Inputs, Rows) :-
    with_evaluator(Model, Background, Evaluator, maplist(derive_row(Evaluator), Inputs, Rows, _)).

derive_row(Evaluator, Input, Row, Witnesses) :-
    Evaluator = evaluator(Schema, _, _, Features),
    parse_input(Input, Evaluator, Example),
    example_columns(Example, Evaluator, ColumnValues),
    maplist(evaluate_feature(Example, Evaluator), Features, Values, Witnesses),
    instance_row(Schema, Values, FeatureValues),
    append(ColumnValues, FeatureValues, Row).

parse_input(text(Text), evaluator(_, _, Program, _), Example) =>
    parse_example(Program, Text, Fact),
    Example = fact(Fact).
parse_input(instance(Fact), evaluator(_, goals(_), _, _), Example) =>
    Example = fact(Fact).
parse_input(instance(Instance), evaluator(Schema, tables(Links), _, _), Example) =>
    parse_nested_instance(Links, [], Schema, Instance, Example).
parse_input(instance(Instance), evaluator(Schema, background, _, _), Example) =>
    instance_row(Schema, Instance, Row),
    include(is_unseen_category(Schema, Row), Instance, Unseen),
    append(Row, Unseen, Inputs),
    Example = inputs(Row, Inputs).
parse_input(Input, _, Example) =>
    Example = Input.

is_unseen_category(Schema, Row, Name-Value) :-
    atomic(Value),
    \+ memberchk(Name-_, Row),
    schema_attribute(Schema, Name, attribute(_, text, _, _)).

% Row has the example's values in the ordinary columns. A fact has none, and must match the head.
example_columns(fact(Fact), evaluator(_, goals(Head), _, _), []) :-
    must_match_head(Head, Fact).
example_columns(inputs(Row, _), _, Row).
example_columns(nested(Row, _), _, Row).

% The Value of one derived feature for Example, and its Solutions, as in evaluate_example/5.
evaluate_feature(Example, Evaluator, Attribute-Query, Name-Value, Name-Solutions) :-
    attribute_name(Attribute, Name),
    (   Example = inputs(_, Inputs)
    ->  Evaluator = evaluator(Schema, _, Program, _),
        compute_column(Schema, Program, [Inputs], Attribute-Query, [Value]),
        input_attributes(Schema, Query, Attributes),
        convlist(cell_binding(Inputs), Attributes, Bindings),
        Solutions = [Bindings]
    ;   required_solution_count(Query, Count),
        findall(Bindings, limit(Count, solve_query(Example, Evaluator, Query, Bindings)), Found),
        (   length(Found, Count) -> Value = yes, Solutions = Found ; Value = no, Solutions = [] )
    ).

required_solution_count(some(_), 1).
required_solution_count(more_than(Bound, _, _), Count) :- Count is Bound + 1.
required_solution_count(rows(_, _, Count), Count).

% Enumerates the distinct solutions of a query for the example, each as a list of Name-Text.
solve_query(nested(Row, ChildTables), evaluator(_, tables(Links), _, _), Query, Bindings) :-
    find_join_witness(Links, Query, nested(Row, ChildTables), Bindings).
solve_query(fact(Fact), evaluator(_, goals(Head), program(Module, _, _), _), Named, Bindings) :-
    bind_named_vars(Head-Named, Fact-Query, Variables),
    variable_names(Head, HeadNames),
    (   Query = more_than(_, Counted, Literals) -> true ; Query = some(Literals), Counted = [] ),
    compile_literals(Module, Literals, Goal),
    distinct(Counted, Goal),
    findall(Name-Text,
            ( member(Name=Term, Variables), \+ memberchk(Name, HeadNames), goal_text(Term, Text) ),
            Bindings).
