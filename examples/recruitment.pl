% Ten applicants for a programming job, by programming, communication and presentation.
:- module(recruitment, []).

attribute_values(prog, [average, good, poor]).
attribute_values(com, [boring, liar, ok]).
attribute_values(pres, [fair, neat, scruffy]).

class(decision).
class_values([no, yes]).

example(1, yes, [prog-good, com-ok, pres-neat]).
example(2, yes, [prog-average, com-ok, pres-fair]).
example(3, no, [prog-poor, com-liar, pres-scruffy]).
example(4, no, [prog-average, com-liar, pres-fair]).
example(5, yes, [prog-good, com-boring, pres-scruffy]).
example(6, yes, [prog-good, com-ok, pres-scruffy]).
example(7, no, [prog-average, com-boring, pres-scruffy]).
example(8, no, [prog-good, com-liar, pres-scruffy]).
example(9, no, [prog-poor, com-boring, pres-fair]).
example(10, no, [prog-poor, com-boring, pres-scruffy]).
