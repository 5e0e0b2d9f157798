"""From scores and predictions to tables of effects."""
