"""Colours that the window and the exports share."""

# For domains and series, in order. The first six are Okabe and Ito's, which colour-blind readers
# can tell apart.
SERIES = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#7a68b5", "#a39a1e")
