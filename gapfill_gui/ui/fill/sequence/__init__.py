"""The scaffold as drawn, on screen and on paper."""
