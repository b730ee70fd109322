% dtlearn/4 on the textbook's data, and compared with a naive implementation.
:- use_module(library(plunit)).
:- use_module('../../pl/pydt').
:- ensure_loaded('../../examples/reads').

:- dynamic generated:val/3.

% Asserts val/3 facts for Rows, which have a 0 or 1 for the Goal and each attribute, and learns.
learn_from_rows([Goal|Attributes], Rows, Ids, Tree) :-
    retractall(generated:val(_, _, _)),
    forall(( nth1(Id, Rows, Row), nth1(Index, [Goal|Attributes], Name), nth1(Index, Row, Bit) ),
           ( nth0(Bit, [false, true], Truth), assertz(generated:val(Id, Name, Truth)) )),
    findall(Id, nth1(Id, Rows, _), Ids),
    dtlearn(generated:Goal, Ids, Attributes, Tree).

learn_naively(Goal, Ids, Attributes, Tree) :-
    compute_information(Goal, Ids, Before),
    length(Ids, Count),
    foldl(keep_better_split(Goal, Ids, Count), Attributes, Before-[], _-Best),
    (   Best = [Attribute]
    ->  partition(has_attribute(Attribute), Ids, Yes, No),
        learn_naively(Goal, Yes, Attributes, Then),
        learn_naively(Goal, No, Attributes, Else),
        Tree = if(Attribute, Then, Else)
    ;   include(has_attribute(Goal), Ids, True),
        length(True, TrueCount),
        Tree is TrueCount/Count
    ).

keep_better_split(Goal, Ids, Count, Attribute, BestScore-BestAttribute, Best) :-
    partition(has_attribute(Attribute), Ids, Yes, No),
    maplist(compute_information(Goal), [Yes, No], [Left, Right]),
    After is Left + Right,
    (   After < BestScore - 1.0e-6*Count
    ->  Best = After-[Attribute]
    ;   Best = BestScore-BestAttribute
    ).

compute_information(Goal, Ids, Bits) :-
    partition(has_attribute(Goal), Ids, True, False),
    maplist(length, [Ids, True, False], [Count|Parts]),
    aggregate_all(sum(Part*log(Count/Part)/log(2)), ( member(Part, Parts), Part > 0 ), Bits).

has_attribute(Attribute, Id) :-
    generated:val(Id, Attribute, true).

expand_rows(CountedRows, Rows) :-
    findall(Row, ( member(Copies*Row, CountedRows), between(1, Copies, _) ), Rows).

:- begin_tests(dtlearn).

test(learns_textbook_tree, Tree == if(short, if(new, 1, if(known, 1, 0)), 0)) :-
    examples(Ids),
    dtlearn(reads, Ids, [known, new, short, home], Tree).
test(accepts_module_qualified_call, Tree == 0.5) :-
    examples(Ids),
    dtlearn:dtlearn(reads, Ids, [], Tree).
test(xor_is_one_leaf, Tree == 0.5) :-
    learn_from_rows([g, a, b], [[0, 0, 0], [1, 0, 1], [1, 1, 0], [0, 1, 1]], _, Tree).
test(rounding_error_is_not_a_gain, Tree == 0.2) :-
    expand_rows([1*[1, 1], 4*[0, 1], 2*[1, 0], 8*[0, 0]], Rows),
    learn_from_rows([g, a], Rows, _, Tree).
test(attribute_may_be_any_ground_term,
     [forall(member(Name, [none, goal, over(30), "text", 1])), Tree == if(Name, 1, 0)]) :-
    learn_from_rows([g, Name], [[1, 1], [0, 0]], _, Tree).
test(first_attribute_wins_tie, Tree == if(z, 1, 0)) :-
    learn_from_rows([g, z, a], [[1, 1, 1], [0, 0, 0]], _, Tree).
test(rejects_empty_example_list, error(domain_error(non_empty_list, []))) :-
    dtlearn(reads, [], [new], _).
test(rejects_undefined_attribute, error(existence_error(val, e1-nwe))) :-
    dtlearn(reads, [e1], [nwe], _).
test(rejects_contradictory_values, error(existence_error(val, 1-a))) :-
    learn_from_rows([g, a], [[1, 1]], Ids, _),
    assertz(generated:val(1, a, false)),
    dtlearn(generated:g, Ids, [a], _).
test(matches_naive_learner, [forall(between(1, 60, Seed)), Tree == Expected]) :-
    set_random(seed(Seed)),
    random_between(1, 70, Count),
    findall([Goal, A, B, C, D, E],
            ( between(1, Count, _),
              maplist(random_between(0, 1), [A, B, C, D, E]),
              (   maybe(0.15) -> random_between(0, 1, Goal) ; Goal is A /\ B \/ C /\ (1 - D) ) ),
            Rows),
    learn_from_rows([g, a, b, c, d, e], Rows, Ids, Tree),
    learn_naively(g, Ids, [a, b, c, d, e], Expected).

:- end_tests(dtlearn).
