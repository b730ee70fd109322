:- module(pydt_policy_marks,
          [ policy_mark_text/2, append_policy_mark/3, has_policy_marks/1, list_marked_statements/2,
            list_leaf_statements/3, find_statement_text/3
          ]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/text_format').
:- use_module('../model/model').
:- autoload('../policy/compliance_record', [number_statements/2]).
:- autoload('../reason/check/policy_parser', [statement_text/2]).

/** <module> The mark on a leaf or a rule that a policy decided */

%!  policy_mark_text(+Leaf, -Text:string) is semidet.
%   Text is such as "policy 1, 4". Fails unless statements of the policy decided Leaf.
policy_mark_text(Leaf, Text) :-
    leaf_statements(Leaf, [First|Others]),
    atomic_list_concat([First|Others], ', ', Numbers),
    string_concat("policy ", Numbers, Text).

%!  append_policy_mark(+Leaf, +Text0:string, -Text:string) is det.
%   Text is Text0, followed by any mark of Leaf in square brackets.
append_policy_mark(Leaf, Text0, Text) :-
    (   policy_mark_text(Leaf, Mark)
    ->  atomics_to_string([Text0, "  [", Mark, "]"], Text)
    ;   Text = Text0
    ).

%!  has_policy_marks(+Model) is semidet.
has_policy_marks(Model) :-
    once(model_mark_number(Model, _)).

model_mark_number(Model, Number) :-
    model_policy(Model, _),
    model_has(Model, single_component),
    model_leaf(Model, Leaf),
    leaf_statements(Leaf, Numbers),
    member(Number, Numbers).

%!  list_marked_statements(+Model, -Lines:list(string)) is det.
%   Lines has a text such as "Policy 2: always(refuse, [age < 18])." for each number in a mark.
list_marked_statements(Model, Lines) :-
    findall(Number, model_mark_number(Model, Number), Repeated),
    sort(Repeated, Numbers),
    convlist(format_statement(Model), Numbers, Lines).

%!  list_leaf_statements(+Model, +Leaf, -Lines:list(string)) is det.
%   As list_marked_statements/2, for the mark of one Leaf.
list_leaf_statements(Model, Leaf, Lines) :-
    leaf_statements(Leaf, Numbers),
    convlist(format_statement(Model), Numbers, Lines).

format_statement(Model, Number, Line) :-
    find_statement_text(Model, Number, Text),
    format(string(Line), "Policy ~d: ~s.", [Number, Text]).

%!  find_statement_text(+Model, +Number:positive_integer, -Text:string) is semidet.
%   Text is the statement of Model's policy that has this Number, on one line.
find_statement_text(Model, Number, Text) :-
    model_policy(Model, Terms),
    number_statements(Terms, Numbered),
    memberchk(Number-Term, Numbered),
    statement_text(Term, Unescaped),
    display_text(Unescaped, Text).
