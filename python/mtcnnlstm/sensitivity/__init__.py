"""How far an estimate could move if an assumption failed."""
