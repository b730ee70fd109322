:- module(pydt_blocks, [program_blocks/2]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/text_format', [display_text/2]).
:- use_module('../data/schema').
:- use_module('../model/condition').
:- use_module(program).

/** <module> The roots of a sum, as the blocks of code that a reviewer reads

    block(Number, Title, Node)

In Node, a row takes the first branch whose outcome it meets. So a root of an additive program
becomes a single split, with a branch for each bin that tests only the bin's upper bound.
*/

%!  program_blocks(+Program, -Blocks:list) is det.
%   Blocks has a block/3 term for each root of Program, numbered from 1. Node may be a leaf.
program_blocks(Program, Blocks) :-
    program_roots(Program, Roots),
    program_is_additive(Program, IsAdditive),
    foldl(create_block(IsAdditive), Roots, Blocks, 1, _).

create_block(IsAdditive, Root, block(Number, Title, Node), Number, Next) :-
    Next is Number + 1,
    (   IsAdditive == true, Root = split(Attribute, Header, _)
    ->  attribute_name(Attribute, Name),
        display_text(Name, NameText),
        string_concat("The points for ", NameText, Title),
        phrase(list_bins(Root, not_missing, true), Bins),
        partition(subsumes_term(branch(is_missing, _, _)), Bins, MissingBins, KnownBins),
        append(MissingBins, KnownBins, Branches),
        Node = split(Attribute, Header, Branches)
    ;   format(string(Title), "Tree ~d", [Number]),
        (   Root = first_match([[]-Leaf]) -> Node = Leaf ; Node = Root )
    ).

% Lists a branch for each reachable leaf of a node. Of the known values that no earlier branch
% takes, those that meet the outcome Known reach the node; Known is `none` if there are none.
list_bins(leaf(Label, Header, Points, Comment), Known, TakesMissing) -->
    (   { bin_outcome(Known, TakesMissing, Outcome) }
    ->  [branch(Outcome, 0, leaf(Label, Header, Points, Comment))]
    ;   []
    ).
list_bins(split(Attribute, _, Branches), Known, TakesMissing) -->
    foldl(list_branch_bins(Attribute, Known, TakesMissing), Branches).

list_branch_bins(Attribute, Known0, TakesMissing0, branch(Outcome, _, Child)) -->
    { (   takes_missing(Outcome) -> TakesMissing = TakesMissing0 ; TakesMissing = false ),
      known_outcome(Outcome, Tested),
      narrow_outcome(Attribute, Known0, Tested, Known) },
    list_bins(Child, Known, TakesMissing).

bin_outcome(none, TakesMissing, Outcome) => TakesMissing == true, Outcome = is_missing.
bin_outcome(Known, true, Outcome) => Outcome = or_missing(Known).
bin_outcome(Known, false, Outcome) => Outcome = Known.

% Known is the intersection of Known0 and Tested, without a lower bound if it has an upper bound.
narrow_outcome(Attribute, Known0, Tested, Known) :-
    (   ( Known0 == none ; Tested == is_missing )
    ->  Known = none
    ;   ( Tested == not_missing ; Known0-Tested = at_most(_)-above(_) )
    ->  Known = Known0
    ;   ( Known0 == not_missing ; Known0-Tested = above(_)-at_most(_) )
    ->  list_outcome(Attribute, Tested, Known)
    ;   intersect_conditions(Name-Tested, [Name-Known0], [Name-Common]),
        (   Common == among([]) -> Known = none ; Known = Common )
    ).
