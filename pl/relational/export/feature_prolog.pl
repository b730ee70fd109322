:- module(pydt_feature_prolog, [write_prolog_with_features/2]).
:- set_module(base(pydt_prelude)).
:- use_module('../../data/categories').
:- use_module('../../data/schema').
:- use_module('../../data/value').
:- use_module('../../export/iso_syntax').
:- use_module('../../export/program').
:- use_module('../../export/prolog/prolog_backend').
:- use_module('../../export/prolog/prolog_facts', [write_fact/2]).
:- use_module('../../export/template').
:- use_module('../logic/derived_columns', [query_inputs/2]).
:- use_module('../logic/prover', [bind_named_vars/3]).
:- use_module('../tables/join_text', [table_conditions/4]).

/** <module> Rendering a program with derived features as an ISO Prolog file

One clause computes each derived feature, and the Prolog backend renders the rest of the program,
so missing values are treated exactly as they are there. The nonterminals list a clause's *items*:
goal(Goal) for each goal of its body, and Name=Variable for each variable to be named.
*/

%!  write_prolog_with_features(+Program, +Options:dict) is det.
%   The name of every generated predicate starts with the option `name`.
write_prolog_with_features(Program0, Options) :-
    Prefix = Options.name,
    must_be_predicate_name(Prefix, 2),
    program_feature_source(Program0, Source),
    program_derived_features(Program0, Features),
    program_attributes(Program0, Attributes),
    program_description(Program0, Description),
    write_encoding(Source-Attributes-Features),
    functor(Source, SourceName, _),
    write_comment("% ", Description),
    forall(member(Section,
                  [SourceName/header, predicate_header, SourceName/example_header, predict]),
           write_section(relational, Section, [name-Prefix])),
    findall(Name, member(attribute(Name, _, _, _)-_, Features), Names),
    findall(Name,
            ( member(Attribute, Attributes),
              match_category(Attribute, unknown, _),
              attribute_name(Attribute, Name) ),
            WithUnknown),
    maplist(write_fact(Prefix), [features(Names), with_unknown(WithUnknown)]),
    (   Features == []
    ->  format(":- dynamic(~w_feature/3).~n", [Prefix])
    ;   maplist(write_feature_clauses(Prefix, Source, Attributes), Features)
    ),
    write_section(relational, read_example, [name-Prefix]),
    write_category_key_clauses(Prefix),
    write_section(relational, tree_comment, []),
    % An example has the names of its related tables as keys, so those are not misspelt attributes.
    program_unused_columns(Program0, Unused0),
    findall(Table, ( Source = tables(Links), member(link([Table], _, _), Links) ), Keys, Unused0),
    sort(Keys, Unused),
    set_program_fields([unused_columns(Unused)], Program0, Program),
    atom_concat(Prefix, '_tree', TreePrefix),
    write_prolog(Program, Options.put(name, TreePrefix)).

write_feature_clauses(Prefix, Source, Attributes, attribute(Name, _, _, _)-Query) :-
    phrase(compile_query(Query, Source-Attributes, Prefix, Example, Value), Items),
    items_body(Items, Body, Bindings),
    prefix_functor(Prefix, feature(Example, Name, Value), Head),
    nl,
    write_iso_clause((Head :- Body), [example=Example, value=Value|Bindings]),
    (   Source = tables(_)
    ->  prefix_functor(Prefix, feature(_, Name, no), Default),
        write_iso_clause(Default, [])
    ;   true
    ).

% Body is the conjunction of each goal(Goal) of Items, and Bindings has each Name=Variable.
items_body(Items, Body, Bindings) :-
    partition(subsumes_term(goal(_)), Items, Wrapped, Bindings),
    maplist(arg(1), Wrapped, Goals),
    once(comma_list(Body, Goals)).

% The goals that compute the Value of a derived feature's query for Example.
compile_query(rows(Path, Conditions, MinCount), tables(Links)-_, Prefix, Example, Value) -->
    !,
    (   { MinCount =:= 1 }
    ->  compile_joins(Path, Links-Conditions, Prefix, Example)
    ;   { phrase(compile_joins(Path, Links-Conditions, Prefix, Example), Items),
          items_body(Items, Body, Bindings) },
        Bindings,
        [ goal(findall(found, Body, Found)), goal(length(Found, Count)), goal(Count >= MinCount),
          found=Found, count=Count ]
    ),
    [goal(!), goal(Value = yes)].
compile_query(GroundQuery, background-Attributes, Prefix, Example, Value) -->
    { query_inputs(GroundQuery, Names),
      bind_named_vars(GroundQuery, Query, Bindings),
      arg(1, Query, Goal) },
    foldl(compile_query_input(Attributes, Bindings, Prefix, Example), Names),
    (   { Query = holds(_) }
    ->  [goal(( Goal -> Value = yes ; Value = no ))]
    ;   { ignore(memberchk(0=Value, Bindings)) },
        [goal(once(Goal))]
    ).

% The goal that binds the query's variable for the column Name to Example's value.
compile_query_input(Attributes, Bindings, Prefix, Example, Name) -->
    { memberchk(Name=Value, Bindings),
      Attribute = attribute(Name, _, _, _),
      memberchk(Attribute, Attributes) },
    compile_cell_lookup(Attribute, _, Prefix, Example, Value).

% The goals that enumerate Parent's rows along a path of tables, and test the Conditions on them.
compile_joins([], _, _, _) --> [].
compile_joins([Table|Path], Links-Conditions, Prefix, Parent) -->
    { prefix_functor(Prefix, row(Parent, Table, Row), Generator),
      table_conditions(Links, Conditions, Table, TableConditions) },
    [goal(Generator), Table=Row],
    foldl(compile_row_condition(Prefix, Row), TableConditions),
    compile_joins(Path, Links-Conditions, Prefix, Row).

compile_row_condition(Prefix, Row, Attribute-Outcome) -->
    { arg(1, Outcome, Compared) },
    compile_cell_lookup(Attribute, Compared, Prefix, Row, Value),
    {   Outcome = equal(Encoded)
    ->  decode_attribute_value(Attribute, Encoded, Term),
        Goal = (Value == Term)
    ;   outcome_comparison(Attribute, Outcome, Operator, Encoded),
        decode_attribute_value(Attribute, Encoded, Bound),
        (   number(Bound)
        ->  Goal =.. [Operator, Value, Bound]
        ;   prefix_functor(Prefix, compare(Value, Operator, Bound), Goal)
        )
    },
    [goal(Goal)].

% The goal that reads Row's Value of Attribute, and normalizes the spellings of the category
% Compared, or of all if that is unbound. Another category with padding must not be trimmed to it.
compile_cell_lookup(Attribute, Compared, Prefix, Row, Value) -->
    { attribute_name(Attribute, Name),
      findall(Key-Term,
              ( attribute_values(Attribute, _),
                category_keys(Attribute, Keys),
                member(Key-Encoded, Keys),
                once(( Encoded = Compared ; \+ trim_padding(Key, Key) )),
                decode_attribute_value(Attribute, Encoded, Term) ),
              Spellings),
      (   Spellings == []
      ->  prefix_functor(Prefix, cell(Row, Name, Value), Goal)
      ;   prefix_functor(Prefix, cell(Row, Name, Spellings, Value), Goal)
      ) },
    [goal(Goal), Name=Value].
