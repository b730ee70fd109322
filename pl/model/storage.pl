:- module(pydt_storage, [save_model/2, load_model/2, write_model/1, read_model/3]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../util/files').
:- use_module('../util/nesting_limit').
:- use_module('../data/schema').
:- use_module(kind).
:- use_module(model).
:- autoload(validation, [find_model_error/5, find_sum_error/4]).

/** <module> Saved models

A saved model is a UTF-8 text of flat facts, one to a line, which docs/model-format.md describes. It
is only ever read as data.
*/

format_version(2).

%!  save_model(+Model, +File) is det.
%   Replaces File atomically.
save_model(Model, File) :-
    write_file_atomically(File, write_model(Model)).

%!  write_model(+Model) is det.
%   Writes the saved form to the current output.
write_model(Model) :-
    model_schema(Model, schema(AllAttributes, Target)),
    model_metadata(Model, Metadata),
    findall(Name, used_attribute(Model, Name), Used),
    redact_unused_values(Used, AllAttributes, Attributes),
    format_version(Version),
    write_fact(pydt_model(Version)),
    forall(( member(Fact, Metadata), Fact \= smoothing(_) ), write_fact(about(Fact))),
    maplist(write_fact, Attributes),
    write_fact(target(Target)),
    model_smoothing(Model, Smoothing),
    (   model_has(Model, classes), model_has(Model, single_component)
    ->  write_fact(smoothing(Smoothing))
    ;   true
    ),
    model_costs(Model, Costs),
    (   Costs == [] -> true ; write_fact(costs(Costs)) ),
    (   model_median_order(Model, Order) -> write_fact(decision(median(Order))) ; true ),
    model_guards(Model, Guards),
    maplist(write_fact, Guards),
    (   model_has(Model, ensemble)
    ->  model_combiner(Model, Combiner),
        model_components(Model, Components),
        length(Components, TreeCount),
        write_fact(ensemble(Combiner, TreeCount))
    ;   model_component(Model, "saving", Only),
        Components = [Only]
    ),
    forall(( member(Component, Components), call_kind(component_fact(Component, Fact)) ),
           write_fact(Fact)),
    write_fact(end_of_model).

% A relational model also uses its derived features, and the columns that their goals take.
used_attribute(Model, Name) :-
    model_condition(Model, Name, _).
used_attribute(Model, Name) :-
    model_metadata(Model, Metadata),
    member(question(Feature, Query), Metadata),
    (   Name = Feature
    ;   sub_term(Variable, Query),
        Variable = '$VAR'(Name)
    ).

%!  load_model(+File, -Model) is det.
%   @error domain_error(saved_model, File) if File is no model, damaged, truncated or too new.
load_model(File, Model) :-
    must_be_existing_file(model, File),
    setup_call_cleanup(open(File, read, Stream, [encoding(utf8), bom(true)]),
                       read_model(Stream, File, Model),
                       close(Stream)).

%!  read_model(+Stream, +Source, -Model) is det.
%   As load_model/2. Source names Stream in messages.
read_model(Stream, Source, Model) :-
    catch(read_valid_model(Stream, Model), invalid_file(Format, Arguments),
          throw_error(model, domain_error(saved_model, Source), "~w ~@",
                      [Source, format(Format, Arguments)])).

read_valid_model(Stream, Model) :-
    must_have_known_version(Stream),
    read_facts(Stream, Facts),
    (   phrase(header(Metadata, Schema, Estimation), Facts, ComponentFacts),
        phrase(component(Counts), ComponentFacts)
    ->  true
    ;   throw(invalid_file("is damaged: its facts do not make up a model", []))
    ),
    (   find_model_error(Schema, Estimation, Metadata, ComponentFacts, Message)
    ->  throw(invalid_file("is damaged: ~w", [Message]))
    ;   Counts = ensemble(Combiner, Trees), find_sum_error(Schema, Combiner, Trees, Message)
    ->  throw(invalid_file("is damaged: ~w", [Message]))
    ;   create_model(Schema, Counts, [labels(given)|Estimation], Metadata, Model)
    ).

must_have_known_version(Stream) :-
    format_version(Newest),
    (   peek_string(Stream, 11, "pydt_model("),
        read_fact(Stream, pydt_model(Version)),
        integer(Version),
        Version >= 1
    ->  (   Version =< Newest
        ->  true
        ;   throw(invalid_file("has format version ~d, and this pydt reads up to ~d: upgrade pydt",
                               [Version, Newest]))
        )
    ;   throw(invalid_file("is not a pydt model; `pydt learn DATA -o MODEL` saves one", []))
    ).

read_facts(Stream, Facts) :-
    read_fact(Stream, Fact),
    (   Fact == end_of_model
    ->  Facts = []
    ;   Facts = [Fact|Tail],
        read_facts(Stream, Tail)
    ).

read_fact(Stream, Fact) :-
    line_count(Stream, Number),
    read_string(Stream, "\n", " \t\r", End, Line),
    (   End == -1, Line \== "end_of_model."
    ->  throw(invalid_file("is cut off at line ~d", [Number]))
    ;   ( Line == "" ; sub_string(Line, 0, 1, _, "%") )
    ->  read_fact(Stream, Fact)
    ;   parse_fact(Line, Parsed)
    ->  Fact = Parsed
    ;   throw(invalid_file("is damaged at line ~d", [Number]))
    ).

% Asking for the quasi quotations keeps their parsers from running.
parse_fact(Line, Fact) :-
    is_within_nesting_limit(Line),
    catch(term_string(Fact, Line, [ module(pydt_storage), double_quotes(string),
                                    quasi_quotations(Quotations) ]),
          error(_, _), fail),
    Quotations == [],
    ground(Fact).

% The grammar of a file, over its facts. Format 1 has neither smoothing/1 nor costs/1.
header(Metadata, schema(Attributes, Target), [Smoothing, Costs, Decision, guards(Guards)]) -->
    matching_facts(about(_), AboutFacts),
    { maplist(arg(1), AboutFacts, Metadata) },
    matching_facts(attribute(_, _, _, _), Attributes),
    [target(Target)],
    foldl(optional_fact, [smoothing(0), costs([]), decision(default)],
          [Smoothing, Costs, Decision]),
    matching_facts(guard(_, _, _), Guards).

optional_fact(Default, Fact) -->
    (   [Fact], { functor(Default, Name, 1), functor(Fact, Name, 1) }
    ->  []
    ;   { Fact = Default }
    ).

component(Counts) -->
    (   [ensemble(Combiner, TreeCount)]
    ->  count_trees(Trees),
        { length(Trees, Count), Count == TreeCount, Counts = ensemble(Combiner, Trees) }
    ;   matching_facts(rule(_, _, _), [Rule|Rules])
    ->  { Counts = rule_list([Rule|Rules]) }
    ;   { Counts = tree(Tree) },
        count_tree(Tree)
    ).

matching_facts(Pattern, Facts) -->
    (   [Fact], { subsumes_term(Pattern, Fact) }
    ->  { Facts = [Fact|Tail] },
        matching_facts(Pattern, Tail)
    ;   { Facts = [] }
    ).

count_trees(Trees) -->
    (   count_tree(Tree) -> { Trees = [Tree|Tail] }, count_trees(Tail) ; { Trees = [] } ).

count_tree(Tree) -->
    (   [test(Name, Weights, Outcomes)]
    ->  { is_list(Outcomes), Tree = node(Name, Weights, Branches) },
        foldl(count_branch, Outcomes, Branches)
    ;   [Tree],
        { Tree = leaf(_, _) }
    ).

count_branch(Outcome, Outcome-Tree) --> count_tree(Tree).
