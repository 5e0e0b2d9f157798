"""The kinds of treatment: two arms, several arms, a dose, and one with an instrument."""
