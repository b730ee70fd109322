% Times a classic learner on examples labelled by the rule (a and b) or c. Run by classic.py.

% Prints [SmallSeconds, LargeSeconds, IsRecovered]: the minimum CPU times for 10,000 and 100,000
% examples, and whether the tree equals the rule. Learner is dtlearn, nominal or mixed.
main(Learner) :-
    set_random(seed(1)),
    assert_examples(Learner, small, 10_000),
    assert_examples(Learner, large, 100_000),
    findall(Small-Large,
            ( between(1, 4, _),
              time_learning(Learner, small, Small),
              time_learning(Learner, large, Large) ),
            Runs),
    pairs_keys_values(Runs, SmallTimes, LargeTimes),
    maplist(min_list, [SmallTimes, LargeTimes], MinTimes),
    learn_tree(Learner, large, Tree),
    (   is_rule_recovered(Learner, Tree) -> IsRecovered = "yes" ; IsRecovered = "no" ),
    append(MinTimes, [IsRecovered], Result),
    print(Result).

time_learning(Learner, Module, Seconds) :-
    garbage_collect,
    statistics(process_cputime, Start),
    \+ \+ learn_tree(Learner, Module, _),
    statistics(process_cputime, End),
    Seconds is End - Start.

learn_tree(dtlearn, Module, Tree) =>
    Module:size(ExampleCount),
    numlist(1, ExampleCount, Ids),
    attribute_names(Names),
    dtlearn(Module:goal, Ids, Names, Tree).
learn_tree(_, Module, Tree) =>
    c45:learn(Module, Tree).

attribute_names([a, b, c, d, e, f, g, h, i, j]).

attribute_domain(dtlearn, _, [true, false]).
attribute_domain(nominal, _, [true, false, maybe, never]).
attribute_domain(mixed, Name, Domain) :-
    (   memberchk(Name, [a, c, e, g, i]) -> Domain = [true, false, maybe] ; Domain = continuous ).

% Asserts the schema and ExampleCount random examples in Module, in the format that Learner reads.
assert_examples(Learner, Module, ExampleCount) :-
    attribute_names(Names),
    maplist(attribute_domain(Learner), Names, Domains),
    maplist(assert_attribute(Module), Names, Domains),
    forall(member(Fact, [size(ExampleCount), class(goal), class_values([true, false])]),
           assertz(Module:Fact)),
    forall(between(1, ExampleCount, Id),
           ( maplist(random_value, Domains, Values),
             pairs_keys_values(Instance, Names, Values),
             rule_class(Values, Class),
             add_example(Learner, Module, Id, Class, Instance) )).

assert_attribute(Module, Name, Domain) :-
    assertz(Module:attribute_values(Name, Domain)).

random_value(Domain, Value) :-
    (   Domain == continuous -> random(Value) ; random_member(Value, Domain) ).

% Class is the label that the rule gives to the attribute values.
rule_class([A, B, C|_], Class) :-
    (   ( is_true_value(A), is_true_value(B) ; is_true_value(C) ) -> Class = true ; Class = false ).

is_true_value(Value) :-
    (   number(Value) -> Value > 0.5 ; Value == true ).

add_example(dtlearn, Module, Id, Class, Instance) =>
    forall(member(Name-Truth, [goal-Class|Instance]), assertz(Module:val(Id, Name, Truth))).
add_example(_, Module, Id, Class, Instance) =>
    assertz(Module:example(Id, Class, Instance)).

% True if Tree is equivalent to the labelling rule.
is_rule_recovered(dtlearn, Tree) =>
    memberchk(Tree, [if(c, 1, if(a, if(b, 1, 0), 0)), if(c, 1, if(b, if(a, 1, 0), 0))]).
is_rule_recovered(_, Tree) =>
    forall(large:example(_, Class, Instance), c45:predict(Tree, Instance, Class)),
    setof(Name, split_attribute(Tree, Name), [a, b, c]).

% Name is the attribute of a split in Tree, on backtracking.
split_attribute(Tree, Name) :-
    sub_term(Node, Tree),
    compound(Node),
    compound_name_arguments(Node, tree, [Name|_]).
