:- module(pydt_kind, [call_kind/1, require_kind/4]).
:- set_module(base(pydt_prelude)).
:- use_module(kinds/tree_kind, []).
:- autoload('kinds/rule_list_kind', [rule_list_module/1]).

/** <module> Dispatch on the kind of a model's component

A component is Kind(Body). A kind is a module, listed in component_kind/3, that exports the
operations that apply to it; kinds/tree_kind.pl documents them. Its has_capability/2 may declare:

  - `tree`: its outline has only splits and leaves.
  - `disjoint_conditions`: a leaf's own conditions determine that a row reaches it.
  - `first_match`: its outline is a list of rules, and the first that matches a row decides it.
*/

%   component_kind(?Kind, ?Module, ?Description)
:- multifile component_kind/3.

component_kind(tree, pydt_tree_kind, "a tree").
component_kind(rule_list, Module, "a rule list") :- rule_list_module(Module).

%!  call_kind(+Operation:compound) is nondet.
%   Calls Operation in the module for the kind of its first argument, a component.
%   @error existence_error(model_operation, Name/Arity) if that kind does not define Operation.
call_kind(Operation) :-
    arg(1, Operation, Component),
    require_kind(Component, _, Module, Description),
    functor(Operation, Name, Arity),
    (   current_predicate(Module:Name/Arity)
    ->  Module:Operation
    ;   throw_error(model, existence_error(model_operation, Name/Arity),
                    "~w does not support the operation ~w", [Description, Name])
    ).

%!  require_kind(+Component, -Kind:atom, -Module:atom, -Description:string) is det.
%   Module implements Component's Kind. Description names that in a message, as "a tree" does.
%   @error domain_error(model_kind, Kind) if component_kind/3 does not list it.
require_kind(Component, Kind, Module, Description) :-
    functor(Component, Kind, _),
    (   component_kind(Kind, Module, Description)
    ->  true
    ;   throw_error(model, domain_error(model_kind, Kind), "~q is not a kind of model", [Kind])
    ).
