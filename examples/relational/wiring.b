% Modes and background knowledge for classifying synthetic houses by unsafe wiring.
:- modeh(1, unsafe(+house)).
:- modeb(*, circuit(+house, -circuit)).
:- modeb(1, cable(+circuit, #gauge)).
:- modeb(1, fuse(+circuit, -amps)).
:- modeb(*, feeds(+circuit, #appliance)).
:- modeb(1, heats(+circuit)).

heats(Circuit) :- feeds(Circuit, oven).
heats(Circuit) :- feeds(Circuit, heater).

circuit(h1, c1). cable(c1, thin). fuse(c1, 40). feeds(c1, lamp).
circuit(h2, c2). cable(c2, thin). fuse(c2, 40). feeds(c2, router).
circuit(h2, c3). cable(c3, thin). fuse(c3, 20). feeds(c3, lamp).
circuit(h3, c4). cable(c4, thin). fuse(c4, 20). feeds(c4, lamp). feeds(c4, heater).
circuit(h4, c5). cable(c5, thick). fuse(c5, 10). feeds(c5, heater).
circuit(h4, c6). cable(c6, thick). fuse(c6, 16). feeds(c6, heater).
circuit(h5, c7). cable(c7, thick). fuse(c7, 16). feeds(c7, fridge). feeds(c7, router).
circuit(h6, c8). cable(c8, thin). fuse(c8, 6). feeds(c8, router). feeds(c8, heater).
circuit(h6, c9). cable(c9, thin). fuse(c9, 32). feeds(c9, lamp).
circuit(h7, c10). cable(c10, thick). fuse(c10, 40). feeds(c10, heater).
circuit(h7, c11). cable(c11, thin). fuse(c11, 10). feeds(c11, oven). feeds(c11, fridge).
circuit(h8, c12). cable(c12, thin). fuse(c12, 20). feeds(c12, heater).
circuit(h9, c13). cable(c13, thin). fuse(c13, 20). feeds(c13, lamp). feeds(c13, fridge).
circuit(h10, c14). cable(c14, thick). fuse(c14, 40). feeds(c14, router).
circuit(h10, c15). cable(c15, thin). fuse(c15, 32). feeds(c15, lamp). feeds(c15, router).
circuit(h10, c16). cable(c16, thin). fuse(c16, 16). feeds(c16, heater). feeds(c16, fridge).
circuit(h11, c17). cable(c17, thick). fuse(c17, 6). feeds(c17, fridge). feeds(c17, heater).
circuit(h11, c18). cable(c18, thick). fuse(c18, 40). feeds(c18, router).
circuit(h12, c19). cable(c19, thin). fuse(c19, 6). feeds(c19, lamp). feeds(c19, oven).
circuit(h13, c20). cable(c20, thick). fuse(c20, 20). feeds(c20, lamp).
circuit(h14, c21). cable(c21, thick). fuse(c21, 40). feeds(c21, fridge).
circuit(h15, c22). cable(c22, thick). fuse(c22, 40). feeds(c22, router). feeds(c22, heater).
circuit(h15, c23). cable(c23, thin). fuse(c23, 16). feeds(c23, heater). feeds(c23, oven).
circuit(h16, c24). cable(c24, thick). fuse(c24, 20). feeds(c24, fridge). feeds(c24, heater).
circuit(h17, c25). cable(c25, thick). fuse(c25, 16). feeds(c25, fridge). feeds(c25, lamp).
circuit(h18, c26). cable(c26, thin). fuse(c26, 20). feeds(c26, fridge).
circuit(h18, c27). cable(c27, thick). fuse(c27, 16). feeds(c27, heater).
circuit(h19, c28). cable(c28, thick). fuse(c28, 6). feeds(c28, lamp).
circuit(h20, c29). cable(c29, thick). fuse(c29, 32). feeds(c29, fridge). feeds(c29, heater).
circuit(h21, c30). cable(c30, thick). fuse(c30, 10). feeds(c30, router).
circuit(h21, c31). cable(c31, thick). fuse(c31, 20). feeds(c31, oven).
circuit(h21, c32). cable(c32, thick). fuse(c32, 16). feeds(c32, heater). feeds(c32, router).
circuit(h22, c33). cable(c33, thick). fuse(c33, 20). feeds(c33, fridge). feeds(c33, lamp).
circuit(h22, c34). cable(c34, thin). fuse(c34, 20). feeds(c34, router). feeds(c34, heater).
circuit(h22, c35). cable(c35, thick). fuse(c35, 6). feeds(c35, router).
circuit(h23, c36). cable(c36, thick). fuse(c36, 6). feeds(c36, heater).
circuit(h23, c37). cable(c37, thick). fuse(c37, 40). feeds(c37, oven).
circuit(h23, c38). cable(c38, thick). fuse(c38, 32). feeds(c38, lamp).
circuit(h24, c39). cable(c39, thin). fuse(c39, 32). feeds(c39, fridge).
circuit(h24, c40). cable(c40, thin). fuse(c40, 20). feeds(c40, oven).
circuit(h24, c41). cable(c41, thick). fuse(c41, 40). feeds(c41, router). feeds(c41, fridge).
circuit(h25, c42). cable(c42, thick). fuse(c42, 6). feeds(c42, lamp). feeds(c42, heater).
circuit(h25, c43). cable(c43, thin). fuse(c43, 16). feeds(c43, oven).
circuit(h26, c44). cable(c44, thick). fuse(c44, 40). feeds(c44, fridge). feeds(c44, lamp).
circuit(h26, c45). cable(c45, thin). fuse(c45, 10). feeds(c45, router).
circuit(h27, c46). cable(c46, thin). fuse(c46, 40). feeds(c46, router).
circuit(h28, c47). cable(c47, thick). fuse(c47, 40). feeds(c47, router). feeds(c47, oven).
circuit(h28, c48). cable(c48, thin). fuse(c48, 6). feeds(c48, fridge).
circuit(h29, c49). cable(c49, thick). fuse(c49, 40). feeds(c49, oven).
circuit(h29, c50). cable(c50, thick). fuse(c50, 40). feeds(c50, fridge).
circuit(h30, c51). cable(c51, thick). fuse(c51, 32). feeds(c51, fridge).
circuit(h31, c52). cable(c52, thick). fuse(c52, 6). feeds(c52, fridge).
circuit(h32, c53). cable(c53, thin). fuse(c53, 16). feeds(c53, fridge).
circuit(h32, c54). cable(c54, thin). fuse(c54, 20). feeds(c54, heater). feeds(c54, fridge).
circuit(h33, c55). cable(c55, thick). fuse(c55, 40). feeds(c55, oven).
circuit(h33, c56). cable(c56, thin). fuse(c56, 40). feeds(c56, lamp).
circuit(h34, c57). cable(c57, thick). fuse(c57, 6). feeds(c57, fridge). feeds(c57, lamp).
circuit(h35, c58). cable(c58, thick). fuse(c58, 10). feeds(c58, fridge).
circuit(h35, c59). cable(c59, thin). fuse(c59, 20). feeds(c59, oven). feeds(c59, fridge).
circuit(h35, c60). cable(c60, thick). fuse(c60, 10). feeds(c60, fridge). feeds(c60, oven).
circuit(h36, c61). cable(c61, thin). fuse(c61, 20). feeds(c61, lamp). feeds(c61, oven).
circuit(h36, c62). cable(c62, thin). fuse(c62, 32). feeds(c62, router). feeds(c62, oven).
circuit(h37, c63). cable(c63, thick). fuse(c63, 6). feeds(c63, oven). feeds(c63, lamp).
circuit(h38, c64). cable(c64, thick). fuse(c64, 16). feeds(c64, oven).
circuit(h38, c65). cable(c65, thin). fuse(c65, 32). feeds(c65, fridge).
circuit(h39, c66). cable(c66, thin). fuse(c66, 10). feeds(c66, heater).
circuit(h39, c67). cable(c67, thin). fuse(c67, 20). feeds(c67, heater).
circuit(h40, c68). cable(c68, thick). fuse(c68, 10). feeds(c68, oven).
circuit(h40, c69). cable(c69, thick). fuse(c69, 10). feeds(c69, oven).
circuit(h40, c70). cable(c70, thin). fuse(c70, 10). feeds(c70, fridge).
