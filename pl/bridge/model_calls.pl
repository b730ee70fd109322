:- module(pydt_model_calls,
          [ has_capability/3, list_oob_scores/2, parse_model/3, format_export/4, parse_dataset/3,
            list_aliases/2, list_slope_names/2
          ]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/schema').
:- use_module('../model/model').
:- autoload('../criterion/importance', [feature_importances/2]).
:- autoload('../data/categories', [category_keys/2]).
:- autoload('../data/dataset', [read_dataset/3]).
:- autoload('../data/task', [max_unambiguous_classes/1, select_numeric_task/3]).
:- autoload('../export/exporter', [export_model/4]).
:- autoload('../model/public_terms', [public_rules/2, public_scorecard/2, public_tree/2]).
:- autoload('../model/storage', [read_model/3, write_model/1]).
:- autoload('../model/training_record', [model_oob_score/2]).
:- autoload('../relational/export/relational_export', [add_derived_features/5]).
:- autoload('../text/advice', [model_advice/3]).
:- autoload('../text/diagram_summary', [diagram_summary/4]).
:- autoload('../text/diagram_form', [diagram_form/3]).
:- autoload('../text/ensemble_text', [print_importances/1]).
:- autoload('../text/model_profile', [list_profile_paragraphs/2]).
:- autoload('../text/model_text', [print_model/1]).
:- autoload('../text/summary_text', [model_summary/2]).

/** <module> Calls that need no table

Python calls an imported predicate, such as public_tree/2, directly if it needs no conversion.
*/

%!  has_capability(+Model, +Capability:atom, -Result:boolean) is det.
has_capability(Model, Capability, Result) :-
    (   model_has(Model, Capability) -> Result = true ; Result = false ).

%!  list_oob_scores(+Model, -Scores:list(number)) is det.
%   Scores has the out-of-bag score of Model, or is empty.
list_oob_scores(Model, Scores) :-
    findall(Score, model_oob_score(Model, Score), Scores).

%!  list_slope_names(+Model, -Names:list(atom)) is det.
%   Names are the attributes whose exact values the linear leaves of Model need.
list_slope_names(Model, Names) :-
    findall(Name,
            ( model_has(Model, linear_leaves),
              model_leaf(Model, leaf(_, _, linear(_, Terms, _), _)),
              member(slope(Name, _, _, _), Terms) ),
            Names).

%!  parse_model(+Text, +SourceName:atom, -Packed) is det.
parse_model(Text, SourceName, packed(Model)) :-
    setup_call_cleanup(open_string(Text, In), read_model(In, SourceName, Model), close(In)).

%!  format_export(+Model, +Language:atom, +Options:list, -Text:string) is det.
format_export(Model, Language, Options, Text) :-
    with_output_to(string(Text), export_model(Model, Language, Options, add_derived_features)).

%!  parse_dataset(+Text:atom, +SourceName:atom, -Columns:list) is det.
parse_dataset(Text, SourceName, Columns) :-
    setup_call_cleanup(open_string(Text, In), read_dataset(In, SourceName, Columns), close(In)).

%!  list_aliases(+Attribute, -Aliases:pair) is det.
%   Aliases is Texts-Codes: each text that matches a value of Attribute, and that value's index.
list_aliases(Attribute, Texts-Codes) :-
    category_keys(Attribute, Pairs),
    pairs_keys_values(Pairs, Texts, MatchedValues),
    attribute_values(Attribute, Values),
    value_codes(Values, Lookup),
    maplist(value_code(Lookup), MatchedValues, Codes).
