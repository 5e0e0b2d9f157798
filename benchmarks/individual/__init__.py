"""Individual effects under other seeds, and the regret and cost of treatment rules."""
