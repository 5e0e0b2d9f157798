"""Whether, and how, effects differ between people."""
