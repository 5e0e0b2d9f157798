"""The time of every public function, through Python and through R."""
