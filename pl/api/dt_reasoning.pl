:- module(pydt_dt_reasoning,
          [ dt_why/2,                   % +Model, +Instance
            dt_why/4,                   % +Model, +Instance, -Class, -Conditions
            dt_counterfactual/4,        % +Model, +Instance, +Target, -Changes
            dt_counterfactual/5,        % +Model, +Instance, +Target, -Changes, +Options
            dt_policy/2,                % +Model, -Statements
            dt_compliance/2,            % +Model, -Compliance
            dt_check/1,                 % +Model
            dt_check/2,                 % +Model, +Policy
            dt_check/3,                 % +Model, +Policy, -Verdicts
            dt_check/4,                 % +Model, +Policy, -Verdicts, +Options
            dt_diff/2,                  % +Old, +New
            dt_diff/3,                  % +Old, +New, -Differences
            dt_diff/4,                  % +Old, +New, -Differences, +Options
            dt_print_diff/3,            % +Old, +New, +Options
            dt_region/3                 % +Model, ?Class, ?Conditions
          ]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/option_parser').
:- use_module('../data/schema').
:- use_module('../data/value').
:- use_module('../model/instance').
:- use_module('../model/model').
:- use_module('../model/regions').
:- use_module('../policy/compliance_record').
:- use_module('../reason/boxes/box').
:- use_module('../reason/boxes/condition_parser').
:- use_module('../reason/explain/counterfactual').
:- use_module('../reason/explain/counterfactual_target').
:- use_module('../reason/explain/explanation').
:- use_module('../reason/votes/input_search').
:- use_module('../reason/diff/joint_schema', [must_be_comparable/1]).
:- use_module('../reason/diff/model_diff').
:- autoload('../reason/check/policy_check', [check_policy/4, example_quantity/4]).
:- use_module('../reason/check/policy_parser').
:- use_module('../reason/boxes/search_limits').
:- use_module('../text/diff_report').
:- use_module('../text/counterfactual_report').
:- use_module('../text/explanation_report').
:- use_module('../text/policy_report').
:- autoload(model_data, [encode_diff_data/3]).

/** <module> Proofs about a model, at the REPL

Conditions are written as in a policy: `job = clerk`, `age < 18`, member(job, [clerk, cook]).
*/

diff_option(blanks, boolean, true).
diff_option(data, any, default(none)).

diff_report_option(Name, Type, Default) :- diff_option(Name, Type, Default).
diff_report_option(top, nonneg, 20).

%!  dt_why(+Model, +Instance:list(pair)) is det.
%   Prints why Instance gets its class.
dt_why(Model, Instance) :-
    encode_instance(Model, Instance, _, Row),
    explain_prediction(Model, Row, Reason),
    print_reason(Model, Row, Reason).

%!  dt_why(+Model, +Instance:list(pair), -Class, -Conditions:list) is semidet.
%   Instance meets Conditions, every input that does so gets Class, and no attribute can be omitted
%   from them. Fails if the class depends on a missing value that has no branch of its own, and at
%   a linear leaf. For a regression tree or a scorecard, Conditions are its path or its bins.
%   @error domain_error(single_component, ensemble) for any other ensemble.
dt_why(Model, Instance, Class, Conditions) :-
    encode_instance(Model, Instance, Schema, Row),
    (   model_has(Model, ensemble), \+ model_has(Model, additive)
    ->  throw_error(model, domain_error(single_component, ensemble),
                    "dt_why/4 needs a single tree, a rule list or a scorecard; this model is an \c
                     ensemble. Use dt_why/2 or dt_reasons/4", [])
    ;   true
    ),
    explain_prediction(Model, Row, Reason),
    _{class: EncodedClass, cause: forced(EncodedConditions)} :< Reason,
    decode_class(Model, EncodedClass, Class),
    maplist(decode_condition(Schema), EncodedConditions, Terms),
    Conditions = Terms.

%!  dt_counterfactual(+Model, +Instance:list(pair), +Target, -Changes:list(pair)) is semidet.
%!  dt_counterfactual(+Model, +Instance:list(pair), +Target, -Changes:list, +Options) is semidet.
%   Changes has the fewest and then the nearest new values that give Instance the Target: a class
%   or, for a regression model, a comparison such as `price >= 300000` or a list of two. Failure
%   proves that there are none. Options are fixed(Names), only_up(Names) and only_down(Names).
dt_counterfactual(Model, Instance, Target, Changes) :-
    dt_counterfactual(Model, Instance, Target, Changes, []).

dt_counterfactual(Model, Instance, TargetTerm, Changes, Options) :-
    encode_instance(Model, Instance, Schema, Row),
    parse_target(Model, TargetTerm, Target),
    find_counterfactual(Model, Row, Target, Options, changes(EncodedChanges, IsLeast)),
    (   IsLeast == true
    ->  true
    ;   Message = "a smaller change may exist: the search reached the step limit",
        print_message(warning, format(Message, []))
    ),
    decode_witness(Schema, EncodedChanges, Terms),
    Changes = Terms.

encode_instance(Model, Instance, Schema, Row) :-
    must_be_model(Model),
    model_schema(Model, Schema),
    instance_row(Schema, Instance, Row).

decode_class(Model, EncodedClass, Class) :-
    model_schema(Model, schema(_, Target)),
    decode_attribute_value(Target, EncodedClass, Term),
    Class = Term.

%!  dt_policy(+Model, -Statements:list) is semidet.
%   Model was learned under the policy that has these Statements.
dt_policy(Model, Statements) :-
    must_be_model(Model),
    model_policy(Model, Terms),
    Statements = Terms.

%!  dt_compliance(+Model, -Compliance:dict) is semidet.
%   Compliance records what Model's policy cost on the training rows. docs/api.md lists its keys.
dt_compliance(Model, Compliance) :-
    must_be_model(Model),
    model_compliance(Model, Recorded),
    Compliance = Recorded.

%!  dt_check(+Model) is semidet.
%   As dt_check/2, for the policy that Model was learned under.
%   @error existence_error(policy, model) if there is none.
dt_check(Model) :-
    must_be_model(Model),
    load_model_statements(Model, Statements),
    prove_and_print(Model, Statements).

%!  dt_check(+Model, +Policy) is semidet.
%   Prints the verdicts, and succeeds if all hold. Policy is a file, a statement or a list of them.
dt_check(Model, Policy) :-
    must_be_model(Model),
    load_statements(Policy, Statements),
    prove_and_print(Model, Statements).

prove_and_print(Model, Statements) :-
    check_policy(Model, Statements, [], Verdicts),
    print_verdicts(Model, Verdicts),
    forall(member(verdict(_, Finding, _), Verdicts), Finding == holds).

%!  dt_check(+Model, +Policy, -Verdicts:list(pair)) is det.
%!  dt_check(+Model, +Policy, -Verdicts:list(pair), +Options:list) is det.
%   Each verdict is Statement-holds, Statement-undecided or Statement-violated(Examples), with one
%   or two examples Instance-Prediction: the class, the number, or the probability that the
%   statement is about. The option blanks(false) excludes missing and unseen values.
dt_check(Model, Policy, Verdicts) :-
    dt_check(Model, Policy, Verdicts, []).

dt_check(Model, Policy, Verdicts, Options) :-
    must_be_model(Model),
    load_statements(Policy, Statements),
    check_policy(Model, Statements, Options, EncodedVerdicts),
    maplist(decode_verdict(Model), EncodedVerdicts, Terms),
    Verdicts = Terms.

decode_verdict(Model, verdict(Statement, Finding, _), Statement-Status) :-
    (   Finding = violated(Examples)
    ->  maplist(decode_example(Model, Statement), Examples, Pairs),
        Status = violated(Pairs)
    ;   functor(Finding, Status, _)
    ).

decode_example(Model, Statement, Example, Instance-Prediction) :-
    Example = example(Witness, _, _),
    model_schema(Model, Schema),
    decode_witness(Schema, Witness, Instance),
    example_quantity(Model, Statement, Example, Value),
    (   statement_probability_class(Schema, Statement, _)
    ->  Prediction = Value
    ;   decode_class(Model, Value, Prediction)
    ).

%!  dt_diff(+Old, +New) is det.
%!  dt_print_diff(+Old, +New, +Options:list) is det.
%   Prints the main regions where the models disagree, or that they are equivalent. Options are
%   those of dt_diff/4, and top(Count) for the number of regions.
dt_diff(Old, New) :-
    dt_print_diff(Old, New, []).

dt_print_diff(Old, New, Options) :-
    parse_options(diff_report_option, proof_option, Options, Values),
    compare_models(Old, New, Values, Diff),
    print_diff(Diff, Values.top).

%!  dt_diff(+Old, +New, -Differences:list) is det.
%!  dt_diff(+Old, +New, -Differences:list, +Options:list) is det.
%   Differences has differ(Conditions, OldLabel, NewLabel) for each region. If there is none, it has
%   one disagreement on missing or unseen values, or is [undecided]; so [] is a proof. The option
%   blanks(false) excludes missing values, and categories that neither model has seen. With
%   data(Dataset), differ/4 has a further argument for the examples in the region: `none`,
%   correct(Count, OldCount, NewCount) or rmse(Count, OldError, NewError).
dt_diff(Old, New, Differences) :-
    dt_diff(Old, New, Differences, []).

dt_diff(Old, New, Differences, Options) :-
    parse_options(diff_option, proof_option, Options, Values),
    compare_models(Old, New, Values, Diff),
    findall(Difference, decode_difference([Old, New], Diff, Difference), Terms),
    Differences = Terms.

compare_models(Old, New, Values, Diff) :-
    maplist(must_be_model, [Old, New]),
    _{blanks: IncludesMissing, data: Dataset} :< Values,
    (   Dataset == default(none)
    ->  Data = none
    ;   must_be_comparable([Old, New]),
        encode_diff_data(Dataset, [Old, New], Data)
    ),
    compute_diff(Old, New, Data, [blanks(IncludesMissing)], Diff).

% Each solution is one element of the result of dt_diff/4.
decode_difference(Models, Diff, Difference) :-
    (   diff_change(Diff, 0-Diff.region_count, Change) ; diff_counterexample(Diff, Change) ),
    maplist(decode_condition(Diff.schema), Change.conditions, Terms),
    maplist(decode_class, Models, Change.labels, [OldLabel, NewLabel]),
    (   Diff.summary == none
    ->  Difference = differ(Terms, OldLabel, NewLabel)
    ;   Difference = differ(Terms, OldLabel, NewLabel, Change.scores)
    ).
decode_difference(_, Diff, undecided) :-
    Diff.status == undecided.

%!  dt_region(+Model, ?Class, ?Conditions:list) is nondet.
%   Every input that meets Conditions gets Class. The solutions are disjoint, and cover all inputs
%   without missing or unseen values, and those too if Model has branches for them. Give some
%   conditions in a partial list, [age < 30|Tail], and Tail has the others that are needed. A proper
%   list succeeds if it forces Class by itself. The value in `job = Job` may be unbound.
dt_region(Model, Class, Conditions) :-
    must_be_model(Model),
    must_support_proofs(Model),
    forall(member(Capability, [single_component, classes]),
           must_support(Model, Capability, "dt_region/3")),
    model_schema(Model, ModelSchema),
    (   var(Class)
    ->  model_classes(Model, Classes)
    ;   maplist(parse_class(ModelSchema), [Class], Classes)
    ),
    split_partial_list(Conditions, Terms, Tail),
    open_untested_attributes(Model, _, Schema),
    (   is_list(Terms) -> maplist(enumerate_unbound_value(ModelSchema), Terms) ; true ),
    parse_conditions(Schema, Terms, GivenConditions),
    create_open_box(Schema, GivenConditions, FullBox),
    foldl(restrict_box, GivenConditions, FullBox, Box),
    (   var(Tail)
    ->  enumerate_leaf_conditions(Model, Classes, Box, EncodedClass, ExtraConditions),
        maplist(decode_condition(Schema), ExtraConditions, Tail)
    ;   call_with_step_limit(expansion([Model]), find_constant_class(Model, Box, EncodedClass)),
        memberchk(EncodedClass, Classes)
    ),
    (   var(Class) -> decode_class(Model, EncodedClass, Class) ; true ).

% Enumerates the ExtraConditions that restrict Box to a leaf or rule whose Class is in Classes.
enumerate_leaf_conditions(Model, Classes, Box, Class, ExtraConditions) :-
    (   tests_missing_values(Model)
    ->  RegionBox = Box
    ;   restrict_to_seen(Box, RegionBox)
    ),
    leaf_box(Model, Classes, restrict_box, RegionBox, Class, LeafBox),
    maplist(box_conditions, [Box, LeafBox], [GivenConditions, LeafConditions]),
    subtract(LeafConditions, GivenConditions, ExtraConditions).

% List has the Items, and then the Tail, which is unbound or []. Any other end stays in Items, which
% parse_conditions/3 then rejects.
split_partial_list(List, Items, Tail) :-
    (   ( var(List) ; List == [] )
    ->  Items = [], Tail = List
    ;   List = [Item|Others]
    ->  Items = [Item|OtherItems],
        split_partial_list(Others, OtherItems, Tail)
    ;   Items = List
    ).

% If Condition is `Name = Term` with Term unbound, Term is each category of the attribute in turn.
enumerate_unbound_value(Schema, Condition) :-
    (   subsumes_term(_ = _, Condition), Condition = (Name = Term), var(Term),
        parse_attribute(Schema, Name, Attribute),
        attribute_values(Attribute, Values)
    ->  member(Value, Values),
        decode_attribute_value(Attribute, Value, Term)
    ;   true
    ).
