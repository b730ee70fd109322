:- module(pydt_prelude, []).
:- set_module(base(system)).
:- use_module(library(apply)).
:- use_module(library(lists)).
:- use_module(library(pairs)).
:- autoload(library(aggregate), [aggregate_all/3]).
:- autoload(library(assoc),
            [ assoc_to_list/2, empty_assoc/1, get_assoc/3, list_to_assoc/2, ord_list_to_assoc/2,
              put_assoc/4
            ]).
:- autoload(library(error), [is_of_type/2, must_be/2]).
:- autoload(library(occurs), [occurrences_of_term/3, sub_term/2]).
:- autoload(library(option), [select_option/3, select_option/4]).
:- autoload(library(prolog_code), [comma_list/2, semicolon_list/2]).
:- autoload(library(strings), [string_lines/2]).
:- autoload(library(terms), [mapsubterms/3, same_functor/2]).
:- use_module(errors).

/** <module> The base of every other module

A module inherits these imports, which is faster than importing them again or reading the autoload
index. It inherits nothing from `user`, so a user's predicates, operators and expansions cannot
change it. Each entry point loads this file first. Code that runs under an inference limit imports
its libraries itself, since the limit could interrupt an autoload.
*/
