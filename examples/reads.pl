% Whether a user read each of eighteen articles: the data of Figure 11.2 in Poole, Mackworth and
% Goebel's Computational Intelligence (1998), as facts for dtlearn/4.

examples([e1, e2, e3, e4, e5, e6, e7, e8, e9, e10, e11, e12, e13, e14, e15, e16, e17, e18]).

val(Example, Attribute, Truth) :-
    article(Example, Known, New, Short, Home, Reads),
    member(Attribute-Truth, [known-Known, new-New, short-Short, home-Home, reads-Reads]).

%       id   known  new    short  home   reads
article(e1,  true,  true,  false, true,  false).
article(e2,  false, true,  true,  false, true).
article(e3,  false, false, false, false, false).
article(e4,  true,  false, false, true,  false).
article(e5,  true,  true,  true,  true,  true).
article(e6,  true,  false, false, false, false).
article(e7,  false, false, true,  false, false).
article(e8,  false, true,  true,  false, true).
article(e9,  true,  false, false, true,  false).
article(e10, true,  true,  false, false, false).
article(e11, false, false, true,  true,  false).
article(e12, true,  true,  false, false, false).
article(e13, true,  false, true,  true,  true).
article(e14, true,  true,  true,  false, true).
article(e15, true,  true,  true,  true,  true).
article(e16, true,  false, true,  false, true).
article(e17, true,  true,  true,  true,  true).
article(e18, false, true,  true,  false, true).
