% A closed knight's tour of a board with holes, for clingo. An instance has size(N) and forbidden(X,Y).

square((X,Y)) :- size(N), X = 1..N, Y = 1..N, not forbidden(X,Y).
leap(1,2; 2,1; 2,-1; 1,-2).
edge((X,Y),(X+A,Y+B)) :- square((X,Y)), leap(A,B), square((X+A,Y+B)).

{ used(U,V) } :- edge(U,V).
link(U,V) :- used(U,V).
link(V,U) :- used(U,V).
:- square(U), not 2 { link(U,V) } 2.

first(U) :- U = #min { V : square(V) }.
reached(U) :- first(U).
reached(V) :- reached(U), link(U,V).
:- square(U), not reached(U).

#show used/2.
