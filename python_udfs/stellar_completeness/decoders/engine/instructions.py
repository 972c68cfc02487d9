"""The instructions that declarations compile to. Each is a row: operation, three operands, and a target.

A register holds the offset of an ScVal. A cursor is two registers: the next element, and how many are left.
An instruction that fails goes on at its target.

The @jit functions freeze these numbers; that word puts this file in the key of their cache.
"""

OPERATION, TARGET = 0, 4

GIVE_UP = 0  # the event is undecodable; this is instruction 0, so it is the target of any final failure
DONE = 1
JUMP = 2
CHECK_TYPE = 3  # register, bit mask of types, whether a failure is only a choice between options
OTHER_NAME = 4  # register, text: fails if the Symbol or String is that text
REFUSE = 5  # register: always fails
KEEP = 6  # register, slot, rendering
KEEP_TEXT = 7  # text, slot
OPEN = 8  # register, cursor, elements per entry
NEXT = 9  # cursor, register, whether the end of the list is expected
AT_LEAST = 10  # cursor, count
AT_END = 11  # cursor
FIND = 12  # register of a Map, key, register for the value
UNPACK = 13  # register of Bytes, register for their content
SAVE = 14  # three registers, for what an option that fails must undo
RESTORE = 15
COUNT_ITEMS = 16  # cursor: fails unless any earlier each() had as many elements
NEXT_ITEM = 17
END_ITEMS = 18
EMIT = 19  # kind, first slot, number of slots

TOPICS, BODY = 0, 1  # the registers that are set at the start
PROBLEM_KIND = 0

# Renderings. CONSTANT is one of the table's own texts, and ELEMENT a String in an array.
PLAIN, SECONDS, XDR, JSON, CONSTANT, ELEMENT = range(6)
